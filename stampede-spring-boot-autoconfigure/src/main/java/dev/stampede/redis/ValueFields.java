package dev.stampede.redis;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.remote.RemoteRegion.Loaded;
import dev.stampede.core.remote.RemoteRegion.Origin;
import dev.stampede.core.remote.RemoteRegion.Stored;
import dev.stampede.core.remote.RemoteTier.Source;
import dev.stampede.core.store.Deadlines;
import dev.stampede.core.store.Lifetime;
import dev.stampede.core.store.Policy;
import dev.stampede.redis.transport.Script;
import dev.stampede.value.codec.Codec;
import dev.stampede.value.codec.CodecException;
import dev.stampede.value.copy.Snapshot;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Turns one method's results into the fields that {@code hash.lua} calls STORED and VALUE, and back. The layout of
 * STORED is in {@code docs/protocol.md}. For most values it stays within 64 bytes, up to which Redis packs a hash.
 */
final class ValueFields {

    private static final int ID_BYTES = 6;

    /** The load number, the four deadlines and the stamp, which the scripts read too. */
    private static final int NUMBERS_BYTES = 6 * Double.BYTES;

    /** Those numbers, the two declared lifetimes, the byte that tells of a {@link Lifetime}, and the checksum. */
    private static final int LEAST_BYTES = NUMBERS_BYTES + 2 * Float.BYTES + 1 + Integer.BYTES;

    private static final int LIFETIME_BYTES = 3 * Long.BYTES;

    /** Deadlines are rounded to microseconds, so the time between two of them may have grown by this much. */
    private static final long ROUNDING_NANOS = 1000;

    private static final Origin NO_ORIGIN = new Origin(0, Dependencies.NONE);

    private final Source source;
    private final Policy policy;
    private final Codec codec;

    ValueFields(Source source, RedisSettings settings) {
        this.source = source;
        policy = source.policy();
        codec = new Codec(source.type(), source.classLoader(), settings.trustedPackages(), settings.maxValueSize());
    }

    /** Names the method's fields in a hash. Releases that declare its values differently do not share them. */
    String id() {
        String declared = String.join(
                "\n",
                source.id(),
                source.type().getTypeName(),
                codec.layout(),
                // A stored value does not show whether it has kept to these settings.
                (policy.ttl() == null) + " " + policy.replicaLag() + " " + policy.followNested());
        return Base64.getUrlEncoder().encodeToString(HexFormat.of().parseHex(Script.sha1(declared), 0, 2 * ID_BYTES));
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
    byte[] storedField(Loaded load) {
        RedisLease lease = (RedisLease) load.lease();
        Deadlines deadlines = load.deadlines();
        Lifetime limit = deadlines.limit();
        boolean limited = !limit.equals(Lifetime.UNLIMITED);
        long[] ids = load.origin().dependencies().toArray();
        ByteBuffer field = ByteBuffer.allocate(LEAST_BYTES + (limited ? LIFETIME_BYTES : 0) + Long.BYTES * ids.length)
                .putDouble((double) lease.version())
                .putDouble((double) lease.toRedisMicros(deadlines.refreshAt()))
                .putDouble((double) lease.toRedisMicros(deadlines.freshUntil()))
                .putDouble((double) lease.toRedisMicros(deadlines.staleUntil()))
                .putDouble((double) lease.toRedisMicros(deadlines.fallbackUntil()))
                .putDouble((double) load.origin().stamp())
                .putFloat((float) policy.longestTtl(false))
                .putFloat((float) policy.longestTtl(true))
                .put((byte) (limited ? 1 : 0));
        if (limited) {
            field.putLong(limit.ttl()).putLong(limit.staleTtl());
            field.putLong(limit.end() == null ? -1 : lease.toRedisMicros(limit.end()));
        }
        for (long id : ids) {
            field.putLong(id);
        }
        return field.putInt(checksum(field.array())).array();
    }

    /**
     * Returns the value in two fields, or null if STORED tells of none. A value cannot be decoded if STORED is garbled,
     * or if a release with any longer lifetime than this one's has stored it.
     */
    @Nullable
    Stored read(byte[] stored, byte[] value, ClockReading clock) {
        if (stored.length < NUMBERS_BYTES) {
            return null;
        }
        int end = stored.length - Integer.BYTES;
        ByteBuffer field = ByteBuffer.wrap(stored);
        long version = (long) field.getDouble();
        Deadlines deadlines = new Deadlines(
                clock.toLocal((long) field.getDouble()),
                clock.toLocal((long) field.getDouble()),
                clock.toLocal((long) field.getDouble()),
                clock.toLocal((long) field.getDouble()));
        long stamp = (long) field.getDouble();
        if (stored.length < LEAST_BYTES
                || field.getInt(end) != checksum(stored)
                || !keepsToPolicy(field.getFloat(), field.getFloat(), deadlines)) {
            return new Stored(version, NO_ORIGIN, deadlines, () -> null);
        }
        Lifetime limit = field.get() == 0 ? Lifetime.UNLIMITED : readLifetime(field, clock);
        long[] ids = new long[(end - field.position()) / Long.BYTES];
        field.asLongBuffer().get(ids);
        Origin origin = new Origin(stamp, Dependencies.of(ids));
        return new Stored(version, origin, deadlines.handingOn(limit), () -> decode(value));
    }

    private boolean keepsToPolicy(float ttl, float emptyTtl, Deadlines deadlines) {
        long expiry = deadlines.freshUntil() + ROUNDING_NANOS;
        return ttl <= (float) policy.longestTtl(false)
                && emptyTtl <= (float) policy.longestTtl(true)
                && deadlines.staleUntil() - expiry <= Policy.nanos(policy.staleWhileRevalidate())
                && deadlines.fallbackUntil() - expiry <= Policy.nanos(policy.staleIfError());
    }

    private static Lifetime readLifetime(ByteBuffer field, ClockReading clock) {
        long ttl = field.getLong();
        long staleTtl = field.getLong();
        long end = field.getLong();
        return new Lifetime(ttl, staleTtl, end < 0 ? null : clock.toLocal(end));
    }

    /** Returns the checksum of a field STORED, without its own bytes at the end. The codec has another for VALUE. */
    private static int checksum(byte[] stored) {
        CRC32C checksum = new CRC32C();
        checksum.update(stored, 0, stored.length - Integer.BYTES);
        return (int) checksum.getValue();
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
