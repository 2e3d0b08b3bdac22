package dev.stampede.core;

import dev.stampede.value.key.Keys;

/**
 * The key of a call that differs from others whose key has the same value, as {@code ("a:b", "c")} differs from {@code
 * ("a", "b:c")} when both are joined with a colon. It has an entry of its own, and is evicted with the plain key.
 *
 * @param key the plain key, as an eviction names it
 * @param parts a key that tells this variant from the others
 */
public record Variant(Object key, Object parts) {

    /** Separates the two halves of a variant's digest. No plain digest contains it. */
    private static final char SEPARATOR = '/';

    /** Returns the digest of the plain key, given that of any key. */
    public static String plainDigest(String digest) {
        int end = digest.indexOf(SEPARATOR);
        return end < 0 ? digest : digest.substring(0, end);
    }

    /** Returns the key that an eviction names, given a plain key or a variant. */
    static Object plain(Object key) {
        return key instanceof Variant variant ? variant.key : key;
    }

    /** Returns the digest of any key. A variant's starts with that of its plain key. */
    static String digest(Object key) {
        return key instanceof Variant variant
                ? Keys.digest(variant.key) + SEPARATOR + Keys.digest(variant.parts)
                : Keys.digest(key);
    }

    /** Estimates the bytes that any key occupies, with a variant's place in the {@link KeyIndex}. */
    static long weight(Object key) {
        return key instanceof Variant variant
                ? 200L + Keys.weight(variant.key) + Keys.weight(variant.parts)
                : Keys.weight(key);
    }

    @Override
    public String toString() {
        return "Key";
    }
}
