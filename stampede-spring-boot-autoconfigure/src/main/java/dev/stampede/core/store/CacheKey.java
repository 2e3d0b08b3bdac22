package dev.stampede.core.store;

import dev.stampede.core.invalidation.Dependencies;

/**
 * A call's key, with all that is derived from it on a miss.
 *
 * @param local what the local store holds the entry under
 * @param digest names the key in evictions and in the remote tier
 * @param variant tells apart the entries that share a digest; empty for nearly all keys
 * @param id the id of the key as a dependency
 * @param dependencies the key itself, its name, and any other keys that evict it too, such as shorter ones
 * @param weight the estimated bytes of {@code local}
 */
public record CacheKey(Object local, String digest, String variant, long id, Dependencies dependencies, int weight) {

    /** The number of dependencies that every result has: its key and its name. */
    public static final int OWN_DEPENDENCIES = 2;
}
