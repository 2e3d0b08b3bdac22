package dev.stampede.core;

import dev.stampede.TimeSource;
import dev.stampede.core.store.MemoryBudget;
import dev.stampede.core.time.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All the caches of one application, and what they have in common: the clock, the workers and the shared tier. */
public final class Engine {

    static final CompletableFuture<?> DONE = CompletableFuture.completedFuture(null);

    private static final int SWEEP_SECONDS = 30;

    private final TimeSource time;
    final BackgroundRefreshes refreshes = new BackgroundRefreshes();
    private final MemoryBudget memory;
    private final Scheduler workers;

    private final @Nullable SharedTier tier;
    private final Map<String, Cache> caches = new TreeMap<>();
    private final List<Consumer<Cache>> watchers = new ArrayList<>();
    private @Nullable CompletableFuture<Boolean> nextSweep;

    /** Creates an engine, which without a tier keeps to this JVM. */
    public Engine(TimeSource time, Scheduler workers, @Nullable SharedTier tier, long maxMemory) {
        this.memory = new MemoryBudget(maxMemory);
        this.time = time;
        this.workers = workers;
        this.tier = tier;
    }

    /** Returns the cache of a name, which gets these limits if it is new. */
    public synchronized Cache cache(String name, Cache.Limits limits) {
        Cache cache = caches.get(name);
        if (cache == null) {
            Cache added = new Cache(this, name, limits);
            caches.put(name, added);
            watchers.forEach(watcher -> watcher.accept(added));
            return added;
        }
        return cache;
    }

    /** Returns the caches, by name. */
    public synchronized List<Cache> caches() {
        return List.copyOf(caches.values());
    }

    /** Shows the watcher every cache, now and as it is added. */
    public synchronized void watch(Consumer<Cache> watcher) {
        watchers.add(watcher);
        caches.values().forEach(watcher);
    }

    /** Returns the shared tier. */
    public @Nullable SharedTier tier() {
        return tier;
    }

    /** Returns the clock by which entries age. */
    public TimeSource time() {
        return time;
    }

    /** Returns the workers. */
    public Scheduler workers() {
        return workers;
    }

    /** Starts to sweep out dead entries, and undoes {@link #stop}. */
    public void start() {
        if (tier != null) {
            tier.start();
        }
        refreshes.resume();
        synchronized (this) {
            if (nextSweep == null) {
                scheduleSweep();
            }
        }
    }

    /** Drains the background refreshes and leaves the shared tier. Calls still work, within this JVM. */
    public void stop() {
        stopSweeping();
        try {
            refreshes.drain();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            if (tier != null) {
                tier.stop();
            }
        }
    }

    /** Returns the limit for the entries of all names. */
    public MemoryBudget memory() {
        return memory;
    }

    /** Drops the entries that can never be served again. */
    public void sweep() {
        caches().forEach(Cache::sweep);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for a sweep.
    private void scheduleSweep() {
        CompletableFuture<Boolean> due = new CompletableFuture<>();
        nextSweep = due;
        due.completeOnTimeout(true, SWEEP_SECONDS, TimeUnit.SECONDS).thenAccept(run -> {
            if (run) {
                workers.execute(() -> sweepAndRepeat(due));
            }
        });
    }

    private void sweepAndRepeat(CompletableFuture<Boolean> due) {
        sweep();
        synchronized (this) {
            if (nextSweep == due) {
                scheduleSweep();
            }
        }
    }

    private synchronized void stopSweeping() {
        if (nextSweep != null) {
            nextSweep.complete(false);
            nextSweep = null;
        }
    }
}
