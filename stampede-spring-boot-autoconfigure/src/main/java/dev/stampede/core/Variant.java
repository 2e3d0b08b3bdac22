package dev.stampede.core;

import org.jspecify.annotations.Nullable;

/**
 * The key of a call that differs from others whose key has the same value, as {@code ("a:b", "c")} differs from {@code
 * ("a", "b:c")} when both are joined with a colon. It has an entry of its own, and is evicted with the plain key.
 *
 * @param key the plain key, as an eviction names it
 * @param parts a key that tells this variant from the others
 * @param loose whether other keys may mean the same, so that the eviction of any key in its name evicts it
 */
public record Variant(Object key, Object parts, boolean loose) {

    /** Returns the key that an eviction names, for any key of an entry. */
    public static @Nullable Object plain(@Nullable Object key) {
        return key instanceof Variant variant ? variant.key : key;
    }

    @Override
    public String toString() {
        return "Key";
    }
}
