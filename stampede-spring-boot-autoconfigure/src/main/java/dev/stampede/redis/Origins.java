package dev.stampede.redis;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.remote.RemoteRegion.Origin;
import java.nio.ByteBuffer;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Writes a value's stamp and dependencies as one word: 64-bit numbers in Base64, with the stamp first. */
final class Origins {

    private Origins() {}

    static byte[] write(Origin origin) {
        ByteBuffer bytes =
                ByteBuffer.allocate(Long.BYTES * (1 + origin.dependencies().size()));
        bytes.asLongBuffer().put(origin.stamp()).put(origin.dependencies().toArray());
        return Base64.getEncoder().withoutPadding().encode(bytes.array());
    }

    /** Returns null if the word is garbled. */
    static @Nullable Origin read(String word) {
        ByteBuffer bytes;
        try {
            bytes = ByteBuffer.wrap(Base64.getDecoder().decode(word));
        } catch (IllegalArgumentException e) {
            return null;
        }
        if (!bytes.hasRemaining() || bytes.remaining() % Long.BYTES != 0) {
            return null;
        }
        long stamp = bytes.getLong();
        long[] ids = new long[bytes.remaining() / Long.BYTES];
        bytes.asLongBuffer().get(ids);
        return new Origin(stamp, Dependencies.of(ids));
    }
}
