package dev.stampede.core;

import dev.stampede.core.invalidation.Stamp;
import dev.stampede.core.store.CacheKey;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to get one key's value, from the remote tier or from the method, which other calls in this JVM can wait
 * for. The call that started it is its <em>leader</em>, and the others are its <em>waiters</em>.
 */
final class Flight {

    final CacheKey key;
    final LoadContext leader;

    /** The leader completes this once, after the flight has left the {@link Flights}. It never completes exceptionally. */
    final CompletableFuture<FlightResult> result = new CompletableFuture<>();

    /** The leader sets this when its load begins, or at once if it is in a transaction. */
    volatile @Nullable Stamp stamp;

    /** The request that takes its result to the remote tier, if there is one. It may outlast the flight. */
    volatile @Nullable CompletableFuture<?> published;

    /** The most outdated results that any of its callers has already waited for. */
    private volatile int refusals;

    Flight(CacheKey key, LoadContext leader, @Nullable Stamp stamp) {
        this.key = key;
        this.leader = leader;
        this.stamp = stamp;
    }

    int refusals() {
        return refusals;
    }

    void noteRefusals(int ofCaller) {
        if (ofCaller > refusals) {
            synchronized (this) {
                refusals = Math.max(refusals, ofCaller);
            }
        }
    }
}
