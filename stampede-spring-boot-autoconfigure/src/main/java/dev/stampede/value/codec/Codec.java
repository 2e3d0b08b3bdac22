package dev.stampede.value.codec;

import dev.stampede.value.copy.Graph;
import dev.stampede.value.copy.Node;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the values of one declared type into JSON and back, exactly or not at all. Safe for use by many threads. */
public final class Codec {
    /** Goes up whenever an earlier release could misread what this one writes. */
    static final int FORMAT = 1;

    static final String KEEP_LOCAL = "; return a plain DTO, or set distributed = false";

    private final Tags tags;
    private final Fit fit;
    private final int maxBytes;

    /**
     * Does no work until the first value.
     *
     * @param trustedPackages packages whose classes, subpackages included, may occur in a value
     */
    public Codec(Type declared, ClassLoader loader, List<String> trustedPackages, int maxBytes) {
        this.tags = new Tags(new Trust(declared, loader, trustedPackages));
        this.fit = new Fit(declared);
        this.maxBytes = maxBytes;
    }

    /** Returns text that changes when the fields of a class that the declared type names do. */
    public String layout() {
        try {
            return tags.trust.layout();
        } catch (LinkageError | TypeNotPresentException e) {
            return ""; // A field's type is absent, so no such value will be encoded either.
        }
    }

    /** Encodes a value, provided that it decodes to the same types, order, values and aliasing. */
    public byte[] encode(Snapshot snapshot) throws CodecException {
        Graph graph = Graph.of(snapshot.peek());
        try {
            Object root = graph.root(maxBytes);
            graph.forgetHashes();
            byte[] bytes = Encoder.encode(root, graph.size(), tags, maxBytes);
            Graph back = Graph.empty();
            Object read = read(bytes, back);
            if (!same(root, read, new Node[graph.size()])) {
                throw new CodecException("the value does not read back as it was written" + KEEP_LOCAL);
            }
            back.check(read);
            return bytes;
        } catch (UnshareableException e) {
            throw new CodecException(e.getMessage() + KEEP_LOCAL);
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            throw new CodecException(
                    "the value cannot be written (" + e.getClass().getName() + ")" + KEEP_LOCAL);
        }
    }

    /** Decodes a value. Nothing is instantiated until all of it has been read and found to fit the declared type. */
    public Snapshot decode(byte[] bytes) throws CodecException {
        if (bytes.length > maxBytes) {
            throw tooLarge(maxBytes);
        }
        try {
            Graph graph = Graph.empty();
            return Snapshot.of(graph.build(read(bytes, graph)));
        } catch (UnshareableException e) {
            throw new CodecException("the stored value cannot be rebuilt: " + e.getMessage());
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            // The parser's messages quote the data.
            throw new CodecException(
                    "the stored bytes are not a value (" + e.getClass().getName() + ")");
        }
    }

    static CodecException tooLarge(int maxBytes) {
        return new CodecException("the value is larger than " + maxBytes
                + " bytes; raise stampede.redis.max-value-size, or set distributed = false");
    }

    private @Nullable Object read(byte[] bytes, Graph graph) throws CodecException {
        Object root = Decoder.decode(bytes, tags, graph);
        fit.check(root);
        return root;
    }

    /** Compares a part that was written with the one read back. {@code twins} pairs the nodes met so far. */
    private static boolean same(@Nullable Object written, @Nullable Object read, @Nullable Node[] twins) {
        if (!(written instanceof Node one && read instanceof Node other)) {
            return Objects.deepEquals(written, read);
        }
        if (twins[one.id()] != null) {
            return twins[one.id()] == other;
        }
        twins[one.id()] = other;
        boolean same = one.shape().type() == other.shape().type() && one.parts().length == other.parts().length;
        for (int i = 0; same && i < one.parts().length; i++) {
            same = same(one.parts()[i], other.parts()[i], twins);
        }
        return same;
    }
}
