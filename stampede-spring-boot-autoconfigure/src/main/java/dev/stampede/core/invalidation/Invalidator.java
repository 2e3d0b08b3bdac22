package dev.stampede.core.invalidation;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;

/** Applies evictions to one application's entries, here and on every other instance. */
public interface Invalidator {

    /**
     * Applies the evictions. The future completes normally, and from then on no call in this JVM gets a result that they
     * reach. It does not wait for a remote tier that is slow or down.
     */
    CompletableFuture<?> evict(Collection<Eviction> evictions);

    /** Applies the evictions in this JVM before it returns, and elsewhere in the background. That may cost a load. */
    void evictWithoutWaiting(Collection<Eviction> evictions);

    /**
     * Counts evictions that wait for the end of a method or a transaction: 1 as they begin to wait, and -1 once they have
     * been made or dropped. If this instance is killed in between, another one makes them.
     */
    void countDeferred(Collection<Eviction> evictions, int change);
}
