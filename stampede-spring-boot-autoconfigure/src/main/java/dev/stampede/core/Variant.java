package dev.stampede.core;

/**
 * The key of a call that differs from others whose key has the same value, as {@code ("a:b", "c")} differs from {@code
 * ("a", "b:c")} when both are joined with a colon. It has an entry of its own, and is evicted with the plain key.
 *
 * @param key the plain key, as an eviction names it
 * @param parts a key that tells this variant from the others
 */
public record Variant(Object key, Object parts) {

    @Override
    public String toString() {
        return "Key";
    }
}
