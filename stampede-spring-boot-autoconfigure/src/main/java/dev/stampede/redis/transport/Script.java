package dev.stampede.redis.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.codec.Base16;

/**
 * A Lua script. It touches one key, so that it runs on Cluster as it does elsewhere.
 *
 * @param sha the digest by which Redis knows it
 */
public record Script(String source, String sha) {

    public Script(String source) {
        this(source, sha1(source));
    }

    /** Returns the SHA-1 digest of a text in hexadecimal, as Redis computes it. */
    public static String sha1(String text) {
        return Base16.digest(text.getBytes(UTF_8));
    }
}
