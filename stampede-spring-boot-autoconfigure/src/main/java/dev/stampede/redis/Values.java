package dev.stampede.redis;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.remote.RemoteRegion.Loaded;
import dev.stampede.core.remote.RemoteRegion.Origin;
import dev.stampede.core.remote.RemoteRegion.Stored;
import dev.stampede.core.remote.RemoteTier.Source;
import dev.stampede.core.store.Deadlines;
import dev.stampede.core.store.Lifetime;
import dev.stampede.redis.transport.Script;
import dev.stampede.value.codec.Codec;
import dev.stampede.value.codec.CodecException;
import dev.stampede.value.copy.Snapshot;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Turns one method's results into the fields that {@code hash.lua} calls STORED and VALUE, and back. STORED holds the load
 * number, the four deadlines, the stamp and the three numbers of the
 * {@link Lifetime} that the value hands on as doubles, which are Lua's numbers, and then the ids of any dependencies.
 */
final class Values {

    private static final int ID_BYTES = 6;
    private static final int NUMBERS_BYTES = 9 * Double.BYTES;
    private static final Origin NO_ORIGIN = new Origin(0, Dependencies.NONE);

    private final Source source;

    private final Codec codec;

    Values(Source source, RedisSettings settings) {
        this.source = source;
        this.codec =
                new Codec(source.type(), source.classLoader(), settings.trustedPackages(), settings.maxValueSize());
    }

    /** Names the method's fields in a hash. Releases that declare its values differently do not share them. */
    String id() {
        String shape = source.type().getTypeName() + "\n" + codec.layout() + "\n" + NUMBERS_BYTES;
        byte[] digest = HexFormat.of().parseHex(Script.sha1(source.id() + "\n" + shape), 0, 2 * ID_BYTES);
        return Base64.getUrlEncoder().encodeToString(digest);
    }

    /** Returns null if the value is not to be published. */
    byte @Nullable [] encode(Snapshot value) {
        try {
            return codec.encode(value);
        } catch (CodecException e) {
            source.staysLocal().accept(String.valueOf(e.getMessage()));
            return null;
        }
    }

    /** Returns the field STORED of a load. */
    static byte[] storedField(Loaded load) {
        RedisLease lease = (RedisLease) load.lease();
        Deadlines deadlines = load.deadlines();
        Lifetime limit = deadlines.limit();
        long[] ids = load.origin().dependencies().toArray();
        ByteBuffer field = ByteBuffer.allocate(NUMBERS_BYTES + Long.BYTES * ids.length)
                .putDouble((double) lease.version())
                .putDouble((double) lease.toRedisMicros(deadlines.refreshAt()))
                .putDouble((double) lease.toRedisMicros(deadlines.freshUntil()))
                .putDouble((double) lease.toRedisMicros(deadlines.staleUntil()))
                .putDouble((double) lease.toRedisMicros(deadlines.fallbackUntil()))
                .putDouble((double) load.origin().stamp())
                .putDouble((double) limit.ttl())
                .putDouble((double) limit.staleTtl())
                .putDouble(limit.end() == null ? -1 : (double) lease.toRedisMicros(limit.end()));
        field.asLongBuffer().put(ids);
        return field.array();
    }

    /** Returns the value in two fields, or null if STORED tells of none. One whose origin is garbled cannot be decoded. */
    @Nullable
    Stored read(byte[] stored, byte[] value, ClockReading clock) {
        if (stored.length < NUMBERS_BYTES) {
            return null;
        }
        ByteBuffer field = ByteBuffer.wrap(stored);
        long version = (long) field.getDouble();
        Deadlines deadlines = new Deadlines(
                clock.toLocal((long) field.getDouble()),
                clock.toLocal((long) field.getDouble()),
                clock.toLocal((long) field.getDouble()),
                clock.toLocal((long) field.getDouble()));
        long stamp = (long) field.getDouble();
        long ttl = (long) field.getDouble();
        long staleTtl = (long) field.getDouble();
        long end = (long) field.getDouble();
        deadlines = deadlines.handingOn(new Lifetime(ttl, staleTtl, end < 0 ? null : clock.toLocal(end)));
        if (field.remaining() % Long.BYTES != 0) {
            return new Stored(version, NO_ORIGIN, deadlines, () -> null);
        }
        long[] ids = new long[field.remaining() / Long.BYTES];
        field.asLongBuffer().get(ids);
        return new Stored(version, new Origin(stamp, Dependencies.of(ids)), deadlines, () -> decode(value));
    }

    /** Returns null if this instance cannot read the bytes exactly. */
    private @Nullable Snapshot decode(byte[] bytes) {
        try {
            return codec.decode(bytes);
        } catch (CodecException e) {
            return null;
        }
    }
}
