package dev.stampede.core.invalidation;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * How evictions are made once their transaction has ended.
 *
 * @param awaited false if nobody is to wait for the remote tier
 * @param unlessUndone if there is one, a transaction that has saved nothing drops the evictions, and any other runs it
 */
record Delivery(
        Invalidator invalidator, boolean awaited, @Nullable Runnable unlessUndone) {

    /** Makes the evictions. Unless the future is awaited and the caller can wait, it is complete already. */
    CompletableFuture<?> make(Collection<Eviction> evictions, boolean undone, boolean canWait) {
        if (unlessUndone != null) {
            if (undone) {
                return CompletableFuture.completedFuture(true);
            }
            unlessUndone.run();
        }
        if (awaited && canWait) {
            return invalidator.evict(evictions);
        }
        invalidator.evictWithoutWaiting(evictions);
        return CompletableFuture.completedFuture(true);
    }
}
