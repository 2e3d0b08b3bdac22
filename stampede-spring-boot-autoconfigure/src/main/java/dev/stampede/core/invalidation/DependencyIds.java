package dev.stampede.core.invalidation;

/**
 * Gives each thing that can be evicted an id of 64 bits, which is the same on every instance. The upper bits come from
 * the name, and the lower bits from the name and the key. Two things that share an id only cost a needless load.
 */
public final class DependencyIds {

    private static final long NAME_BITS = -1L << 44;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private DependencyIds() {}

    /** Returns the id of a key or, with an empty digest, of the whole name. */
    public static long of(String name, String digest) {
        long ofName = hash(GOLDEN_RATIO, name);
        // The lowest bit is set, so that no key is taken for a wildcard.
        return (ofName & NAME_BITS) | (hash(ofName, digest) & ~NAME_BITS) | 1;
    }

    /** Returns the id that a refresh of a key evicts. Results that were built from the key do not depend on it. */
    public static long refreshOf(long key) {
        return key ^ NAME_BITS;
    }

    /** Returns the wildcard of an id's name: a dependency that every eviction in that name evicts. */
    public static long wildcardOf(long id) {
        return id & NAME_BITS;
    }

    static boolean isWildcard(long id) {
        return id == wildcardOf(id);
    }

    private static long hash(long seed, String text) {
        long hash = seed;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * GOLDEN_RATIO;
            hash ^= hash >>> 29;
        }
        hash = (hash ^ text.length()) * GOLDEN_RATIO;
        return hash ^ (hash >>> 32);
    }
}
