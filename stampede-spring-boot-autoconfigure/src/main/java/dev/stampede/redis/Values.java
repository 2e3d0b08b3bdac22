package dev.stampede.redis;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.remote.RemoteRegion.Origin;
import dev.stampede.core.remote.RemoteRegion.Stored;
import dev.stampede.core.remote.RemoteTier.Source;
import dev.stampede.core.store.Deadlines;
import dev.stampede.redis.transport.Script;
import dev.stampede.value.codec.Codec;
import dev.stampede.value.codec.CodecException;
import dev.stampede.value.copy.Snapshot;
import org.jspecify.annotations.Nullable;

/** Turns one method's values into bytes and back. */
final class Values {

    private static final int ID_LENGTH = 16;

    private final Source source;

    private final Codec codec;

    Values(Source source, RedisSettings settings) {
        this.source = source;
        this.codec =
                new Codec(source.type(), source.classLoader(), settings.trustedPackages(), settings.maxValueSize());
    }

    /** Names the method's fields in a hash. Releases that declare its values differently do not share them. */
    String id() {
        String shape = source.type().getTypeName() + "\n" + codec.layout();
        return Script.sha1(source.id() + "\n" + shape).substring(0, ID_LENGTH);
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

    /** Returns a value as Redis holds it. One whose origin is garbled cannot be decoded. */
    Stored stored(long version, String originWord, Deadlines deadlines, byte[] bytes) {
        Origin origin = Origins.read(originWord);
        return origin == null
                ? new Stored(version, new Origin(0, Dependencies.NONE), deadlines, () -> null)
                : new Stored(version, origin, deadlines, () -> decode(bytes));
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
