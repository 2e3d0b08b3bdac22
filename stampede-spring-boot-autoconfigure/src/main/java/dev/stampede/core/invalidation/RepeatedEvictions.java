package dev.stampede.core.invalidation;

import dev.stampede.core.time.Scheduler;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Makes evictions a second time, at the end of a transaction that their caller may or may not have been in. Each open
 * transaction asks for that, so most repeats are needless, and together they could flood the eviction log. Past {@value
 * #MOST_AT_ONCE} in a second they are therefore merged, and made once when that second is over.
 */
public final class RepeatedEvictions implements Invalidator {

    private static final int MOST_AT_ONCE = 1000;
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(1);

    private final Invalidator invalidator;
    private final Scheduler scheduler;

    // The monitor guards the rest.
    private final Set<Eviction> merged = new LinkedHashSet<>();
    private long periodStart;
    private int madeInPeriod;

    /** Creates the repeats of an invalidator's evictions. */
    public RepeatedEvictions(Invalidator invalidator, Scheduler scheduler) {
        this.invalidator = invalidator;
        this.scheduler = scheduler;
    }

    /** Nobody waits for a repeat. */
    @Override
    public CompletableFuture<?> evict(Collection<Eviction> evictions) {
        evictWithoutWaiting(evictions);
        return CompletableFuture.completedFuture(true);
    }

    @Override
    public void evictWithoutWaiting(Collection<Eviction> evictions) {
        if (!merge(evictions)) {
            invalidator.evictWithoutWaiting(evictions);
        }
    }

    @Override
    public void countDeferred(Collection<Eviction> evictions, int change) {
        invalidator.countDeferred(evictions, change);
    }

    /** Returns false if the evictions are to be made at once. */
    private synchronized boolean merge(Collection<Eviction> evictions) {
        long now = scheduler.nanoTime();
        if (madeInPeriod == 0 || now - periodStart >= PERIOD) {
            periodStart = now;
            madeInPeriod = 0;
        }
        if (madeInPeriod < MOST_AT_ONCE) {
            madeInPeriod += evictions.size();
            return false;
        }
        if (merged.isEmpty()) {
            scheduler.schedule(periodStart + PERIOD - now, () -> scheduler.execute(this::flush));
        }
        merged.addAll(evictions);
        return true;
    }

    /** Makes the merged evictions now. */
    public void flush() {
        List<Eviction> due;
        synchronized (this) {
            due = List.copyOf(merged);
            merged.clear();
        }
        if (!due.isEmpty()) {
            invalidator.evictWithoutWaiting(due);
        }
    }
}
