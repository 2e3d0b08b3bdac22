package dev.stampede.core;

import dev.stampede.StampedeException;
import dev.stampede.TimeSource;
import dev.stampede.core.execution.BackgroundRefreshes;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.remote.RemoteEvictions;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.store.MemoryBudget;
import dev.stampede.core.time.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All the names of one application. It makes the {@link Services} that they share, and starts and stops those. */
public final class Engine {

    private static final long SWEEP_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** A name takes about ten kilobytes and twenty meters, outside the limit on memory, and is never dropped. */
    private static final int MOST_NAMES_AFTER_START = 1000;

    private final Services services;
    private final @Nullable RemoteEvictions remoteEvictions;
    private final Map<String, NamedCache> caches = new ConcurrentHashMap<>();
    private final LongAdder tagEvictions = new LongAdder();

    // The monitor guards these two.
    private final List<Consumer<NamedCache>> watchers = new ArrayList<>();
    private int mostNames = Integer.MAX_VALUE;

    /** Guards the next sweep. The thread of all timers takes this, so it must not be the lock that watchers run in. */
    private final Object sweepLock = new Object();

    private Scheduler.@Nullable Timer nextSweep;

    /** Creates an engine, which without a remote tier keeps to this JVM. */
    public Engine(TimeSource time, Scheduler scheduler, @Nullable RemoteTier tier, long maxMemory) {
        int capacity = tier == null ? EvictionLog.DEFAULT_CAPACITY : tier.logCapacity();
        EvictionLog log =
                new EvictionLog(capacity, time, scheduler, () -> caches.values().forEach(NamedCache::sweep));
        remoteEvictions = tier == null
                ? null
                : new RemoteEvictions(tier, log, time, scheduler, this::evictableNames, this::longestReplicaLag);
        services = new Services(
                time,
                scheduler,
                tier,
                new LogInvalidator(log, remoteEvictions, this::count),
                new MemoryBudget(maxMemory),
                new BackgroundRefreshes(),
                new LongAdder());
    }

    /** Returns the cache of a name, which gets these limits if it is new. */
    public synchronized NamedCache cache(String name, NamedCache.Limits limits) {
        NamedCache cache = caches.get(name);
        if (cache != null) {
            return cache;
        }
        if (caches.size() >= mostNames) {
            throw new StampedeException("The application has made " + MOST_NAMES_AFTER_START + " cache names since it"
                    + " started, which is the limit. Use one name, and put what varies into the key or a KeyScope.");
        }
        NamedCache added = new NamedCache(services, name, limits);
        caches.put(name, added);
        watchers.forEach(watcher -> watcher.accept(added));
        return added;
    }

    /** Returns the caches, in the order of their names. */
    public List<NamedCache> caches() {
        return caches.values().stream()
                .sorted(Comparator.comparing(NamedCache::name))
                .toList();
    }

    /** Shows the watcher every cache, now and as it is added. */
    public synchronized void watch(Consumer<NamedCache> watcher) {
        watchers.add(watcher);
        caches().forEach(watcher);
    }

    /** Returns what applies its evictions. */
    public LogInvalidator invalidator() {
        return services.invalidator();
    }

    /** Returns the number of tags that this instance has evicted. */
    public long tagEvictions() {
        return tagEvictions.sum();
    }

    /** Returns the number of results that had too many tags and parts to follow one by one. */
    public long overflows() {
        return services.overflows().sum();
    }

    /** Returns how far back the remote eviction log reaches, or null if there is none or it has not been read. */
    public @Nullable Duration remoteLogAge() {
        long floor = remoteEvictions == null ? 0 : remoteEvictions.floorPosition();
        return floor == 0 ? null : Duration.between(Instant.EPOCH.plus(floor, ChronoUnit.MICROS), time().instant());
    }

    /** Returns the remote tier. */
    public @Nullable RemoteTier tier() {
        return services.tier();
    }

    /** Returns the clock by which entries age. */
    public TimeSource time() {
        return services.time();
    }

    /** Returns the scheduler. */
    public Scheduler scheduler() {
        return services.scheduler();
    }

    /** Returns the limit for the entries of all names. */
    public MemoryBudget memory() {
        return services.memory();
    }

    /** Reads the remote eviction log. The future completes within the tier's timeout, and never fails. */
    public CompletableFuture<?> catchUp() {
        return remoteEvictions == null ? CompletableFuture.completedFuture(true) : remoteEvictions.catchUpForCaller();
    }

    /** Starts the periodic work, and undoes {@link #stop} and {@link #disconnect}. */
    public void start() {
        synchronized (this) {
            mostNames = Math.min(mostNames, caches.size() + MOST_NAMES_AFTER_START);
        }
        RemoteTier tier = tier();
        if (tier != null && remoteEvictions != null) {
            tier.start();
            remoteEvictions.start();
        }
        services.refreshes().resume();
        synchronized (sweepLock) {
            if (nextSweep == null) {
                nextSweep = scheduler().schedule(SWEEP_NANOS, this::sweepAndRepeat);
            }
        }
    }

    /** Ends the periodic work, and drains the background refreshes. Calls and evictions still work. */
    public void stop() {
        synchronized (sweepLock) {
            if (nextSweep != null) {
                nextSweep.cancel();
                nextSweep = null;
            }
        }
        try {
            services.refreshes().drain();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Sends the last evictions and leaves the remote tier. Calls still work, within this JVM. */
    public void disconnect() {
        if (remoteEvictions != null) {
            remoteEvictions.stop();
        }
    }

    /** Drops the entries that can never be served again. */
    public void sweep() {
        invalidator().log.sweep();
    }

    private List<String> evictableNames() {
        return Stream.concat(caches.keySet().stream(), Stream.of(Eviction.TAGS)).toList();
    }

    private void count(Eviction eviction) {
        NamedCache cache = caches.get(eviction.name());
        if (cache != null) {
            cache.counts().countEviction();
        } else if (!eviction.equals(Eviction.TAGS_OF_EARLIER_RELEASE)) {
            tagEvictions.increment();
        }
    }

    private void sweepAndRepeat() {
        synchronized (sweepLock) {
            if (nextSweep != null) {
                scheduler().execute(this::sweep);
                nextSweep = scheduler().schedule(SWEEP_NANOS, this::sweepAndRepeat);
            }
        }
    }

    private long longestReplicaLag() {
        return services.invalidator().longestReplicaLag();
    }
}
