package dev.stampede.value.codec;

import dev.stampede.value.bytes.Output;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Slot;
import java.lang.reflect.Type;
import java.nio.BufferOverflowException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Turns the values of one declared type into bytes and back, exactly or not at all. Safe for use by many threads. */
public final class Codec {

    private final DeclaredClasses declaredClasses;
    private final PlanNames names;
    private final Slot root;
    private final boolean isPrimitive;
    private final int maxBytes;

    /** The plans that have been part of a value that was read back. */
    private final Set<Plan> proven = ConcurrentHashMap.newKeySet();

    /**
     * Loads no class until the first value.
     *
     * @param trustedPackages packages whose classes, subpackages included, may occur in a value
     */
    public Codec(Type declared, ClassLoader loader, List<String> trustedPackages, int maxBytes) {
        this.root = Slot.of(declared);
        this.declaredClasses = new DeclaredClasses(List.of(declared));
        DeclaredClasses trusted =
                declared instanceof AnyType any ? new DeclaredClasses(any.declared()) : declaredClasses;
        this.names = new PlanNames(loader, new Trust(trusted, loader, trustedPackages));
        this.isPrimitive = declared instanceof Class<?> type && type.isPrimitive();
        this.maxBytes = maxBytes;
    }

    /** Returns text that changes when the fields of a class that the declared type names do. */
    public String layout() {
        try {
            return declaredClasses.layout();
        } catch (LinkageError | TypeNotPresentException e) {
            return ""; // A field's type is absent, so no such value will be encoded either.
        }
    }

    /**
     * Encodes a value. The first value with each class is read back, so that one which no instance could read is
     * reported here. The others need not be, since decoding checks every object that it makes.
     */
    public byte[] encode(Snapshot snapshot) throws CodecException {
        try {
            Output out = new Output((int) Math.min(maxBytes, 128 + snapshot.weight() / 4), maxBytes);
            Set<Plan> plans = Encoder.encode(snapshot.parts(), root, names, out);
            byte[] bytes = out.finish();
            if (!proven.containsAll(plans)) {
                Decoder.decode(bytes, root, names);
                proven.addAll(plans);
            }
            return bytes;
        } catch (BufferOverflowException e) {
            throw tooLarge();
        } catch (UnshareableException e) {
            throw new CodecException(e.getMessage() + ", or set distributed = false");
        } catch (Throwable failure) {
            throw new CodecException(Refusal.of(failure).getMessage() + ", or set distributed = false");
        }
    }

    /** Decodes a value. The time and memory that this takes are bounded by the number of bytes, whatever they hold. */
    public Snapshot decode(byte[] bytes) throws CodecException {
        if (bytes.length > maxBytes) {
            throw tooLarge();
        } else if (bytes.length == 0 || bytes[0] != Format.VERSION) {
            throw new CodecException("the value was stored in another version of the format");
        } else if (isPrimitive && bytes.length > 1 && bytes[1] == Format.NULL) {
            throw new CodecException("the value is null, which does not fit a primitive type");
        }
        try {
            return Decoder.decode(bytes, root, names);
        } catch (Throwable failure) {
            throw new CodecException(
                    "the stored bytes cannot be rebuilt: " + Refusal.of(failure).getMessage());
        }
    }

    private CodecException tooLarge() {
        return new CodecException("the value is larger than " + maxBytes
                + " bytes; raise stampede.redis.max-value-size, or set distributed = false");
    }
}
