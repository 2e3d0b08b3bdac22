package dev.stampede.value.key;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.UUID;

/**
 * The first 128 bits of the SHA-256 of a key's prefix-free encoding. Instances of different releases must agree on it,
 * or they miss each other's evictions.
 */
final class KeyDigest {

    private KeyDigest() {}

    static String of(Object key) {
        MessageDigest sha;
        try {
            sha = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
        write(key, sha);
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Arrays.copyOf(sha.digest(), 16));
    }

    private static void write(Object key, MessageDigest sha) {
        if (key instanceof Long number) {
            sha.update(start('L', 8).putLong(number).flip());
        } else if (key instanceof UUID id) {
            sha.update(start('U', 16)
                    .putLong(id.getMostSignificantBits())
                    .putLong(id.getLeastSignificantBits())
                    .flip());
        } else if (key instanceof String text) {
            // UTF-16 code units as they are: a charset would turn every lone surrogate into the same '?'.
            ByteBuffer bytes = start('S', 4 + 2 * text.length()).putInt(text.length());
            bytes.asCharBuffer().put(text);
            sha.update(bytes.rewind());
        } else {
            KeyNode node = (KeyNode) key;
            sha.update(start('N', 4).putInt(node.parts.length).flip());
            write(node.tag, sha);
            for (Object part : node.parts) {
                write(part, sha);
            }
        }
    }

    private static ByteBuffer start(char kind, int size) {
        return ByteBuffer.allocate(1 + size).put((byte) kind);
    }
}
