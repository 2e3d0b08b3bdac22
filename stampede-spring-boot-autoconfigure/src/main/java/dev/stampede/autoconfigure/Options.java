package dev.stampede.autoconfigure;

import org.jspecify.annotations.Nullable;

/**
 * Describes the keys of a cache to editors and to the configuration metadata. {@link SettingsReader} reads the values.
 *
 * @param ttl How long a result is fresh. With 0s only the running call is shared, within one JVM.
 * @param jitter The most that is added at random to each entry's ttl: a duration, or a share such as 10%.
 * @param emptyTtl Lifetime of null, an empty Optional or Mono, or an id missing from a batch. By default the ttl.
 * @param staleWhileRevalidate For this long after expiry, the old value is returned at once while it is refreshed.
 * @param staleIfError For this long after expiry, the old value is returned if the load fails or the wait times out.
 * @param timeout The longest that a caller waits for another's load.
 * @param refreshAhead Whether one caller reloads an entry shortly before it expires.
 * @param backgroundRefresh Whether a stale entry is refreshed on a worker rather than on one caller's thread.
 * @param maxMemory The estimated size of the local entries of each name, such as 64MB.
 * @param maxConcurrentLoads The most loads that run at once for each name in one JVM. With 0 there is no limit.
 * @param replicaLag A result that is loaded this soon after an eviction lives only until this time has passed.
 * @param followNested Whether this name's results are evicted with the coalesced calls that they were built from.
 * @param enabled Whether this name's methods are coalesced at all.
 * @param distributed Whether this name's values go to Redis.
 * @param evictOnly Whether this name is read by another application in the same namespace, and only evicted here.
 */
record Options(
        @Nullable String ttl,
        @Nullable String jitter,
        @Nullable String emptyTtl,
        @Nullable String staleWhileRevalidate,
        @Nullable String staleIfError,
        @Nullable String timeout,
        @Nullable Boolean refreshAhead,
        @Nullable Boolean backgroundRefresh,
        @Nullable String maxMemory,
        @Nullable Integer maxConcurrentLoads,
        @Nullable String replicaLag,
        @Nullable Boolean followNested,
        @Nullable Boolean enabled,
        @Nullable Boolean distributed,
        @Nullable Boolean evictOnly) {}
