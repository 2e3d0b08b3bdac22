package dev.stampede;

import org.jspecify.annotations.Nullable;

/**
 * Evicts from code. An eviction reaches every instance, and every result that was built from an evicted one.
 *
 * <p>Inside a transaction it applies when that completes. Otherwise it waits for Redis no longer than a call would, and
 * from its return no call on this instance gets a value whose load began earlier.
 */
public interface Evictions {

    /**
     * Evicts one key, in the current scope, from every method of a name. Where an evictor or a reader of the name has a
     * shorter key than others, that key also evicts the entries whose keys begin with it.
     *
     * @param key the value of the {@code key} expression, or all arguments where there is none
     * @throws IllegalArgumentException if the name is unknown, or the key fits none of its methods
     */
    void evict(String name, @Nullable Object... key);

    /**
     * Evicts every entry of a name, in all scopes.
     *
     * @throws IllegalArgumentException if the name is unknown
     */
    void evictAll(String name);

    /**
     * Evicts every entry, of any name, that carries one of these {@linkplain Coalesced#tags tags} in the current scope.
     * Without a current scope, it does so in every scope.
     */
    void evictTags(String... tags);
}
