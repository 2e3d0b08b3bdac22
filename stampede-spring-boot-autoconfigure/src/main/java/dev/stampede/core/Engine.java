package dev.stampede.core;

import dev.stampede.TimeSource;
import dev.stampede.core.execution.BackgroundRefreshes;
import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.invalidation.Invalidator;
import dev.stampede.core.invalidation.RepeatedEvictions;
import dev.stampede.core.remote.RemoteEvictions;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.store.MemoryBudget;
import dev.stampede.core.store.Policy;
import dev.stampede.core.time.Scheduler;
import dev.stampede.value.key.Keys;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All the names of one application, and what they have in common: time, memory, the eviction log and the remote tier. */
public final class Engine implements Invalidator {

    private static final CompletableFuture<?> DONE = CompletableFuture.completedFuture(true);
    private static final long SWEEP_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long ALL_TAGS = Eviction.ofName(Eviction.TAGS).dependency();

    final EvictionLog log;
    final BackgroundRefreshes refreshes = new BackgroundRefreshes();

    /** Counts the results that had too many tags and parts to follow one by one. */
    final LongAdder overflows = new LongAdder();

    /** Null without a remote tier. */
    final @Nullable RemoteEvictions remoteEvictions;

    private final TimeSource time;
    private final Scheduler scheduler;
    private final @Nullable RemoteTier tier;
    private final MemoryBudget memory;
    private final RepeatedEvictions repeats;
    private final Map<String, NamedCache> caches = new ConcurrentHashMap<>();
    private final LongAdder tagEvictions = new LongAdder();
    private final AtomicInteger deferredEvictions = new AtomicInteger();
    private final AtomicLong longestReplicaLag = new AtomicLong();

    // The monitor guards these two.
    private final List<Consumer<NamedCache>> watchers = new ArrayList<>();
    private Scheduler.@Nullable Timer nextSweep;

    /** Creates an engine, which without a remote tier keeps to this JVM. */
    public Engine(TimeSource time, Scheduler scheduler, @Nullable RemoteTier tier, long maxMemory) {
        this.time = time;
        this.scheduler = scheduler;
        this.tier = tier;
        memory = new MemoryBudget(maxMemory);
        repeats = new RepeatedEvictions(this, scheduler);
        int capacity = tier == null ? EvictionLog.DEFAULT_CAPACITY : tier.logCapacity();
        log = new EvictionLog(capacity, time, scheduler, () -> caches.values().forEach(NamedCache::sweep));
        remoteEvictions = tier == null ? null : new RemoteEvictions(tier, log, time, scheduler, this::evictableNames);
    }

    /** Returns the cache of a name, which gets these limits if it is new. */
    public synchronized NamedCache cache(String name, NamedCache.Limits limits) {
        NamedCache cache = caches.get(name);
        if (cache == null) {
            NamedCache added = new NamedCache(this, name, limits);
            caches.put(name, added);
            watchers.forEach(watcher -> watcher.accept(added));
            return added;
        }
        return cache;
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

    @Override
    public CompletableFuture<?> evict(Collection<Eviction> evictions) {
        if (remoteEvictions == null) {
            evictWithoutWaiting(evictions);
            return DONE;
        }
        count(evictions);
        return remoteEvictions.evict(evictions);
    }

    @Override
    public void evictWithoutWaiting(Collection<Eviction> evictions) {
        count(evictions);
        if (remoteEvictions == null) {
            evictions.forEach(eviction -> log.record(eviction.dependency()));
        } else {
            remoteEvictions.evictInBackground(evictions);
        }
    }

    @Override
    public Invalidator repeats() {
        return repeats;
    }

    @Override
    public void countDeferred(Collection<Eviction> evictions, int change) {
        deferredEvictions.addAndGet(change * evictions.size());
        if (remoteEvictions != null && !evictions.isEmpty()) {
            remoteEvictions.countDeferred(evictions, change);
        }
    }

    /** Returns whether any open transaction has evictions that wait for its end. If not, a hit need not look for one. */
    public boolean hasDeferredEvictions() {
        return deferredEvictions.get() != 0;
    }

    /** Returns the eviction of a key from every region of a name. A tag is a key of {@link Eviction#TAGS}. */
    public Eviction evictionOf(String name, Object key) {
        return Eviction.ofKey(name, digest(key));
    }

    /** Returns the number of tags that this instance has evicted. */
    public long tagEvictions() {
        return tagEvictions.sum();
    }

    /** Returns the number of results that had too many tags and parts to follow one by one. */
    public long overflows() {
        return overflows.sum();
    }

    /** Returns how far back the remote eviction log reaches, or null if there is none or it has not been read. */
    public @Nullable Duration remoteLogAge() {
        long floor = remoteEvictions == null ? 0 : remoteEvictions.floorPosition();
        return floor == 0 ? null : Duration.between(Instant.EPOCH.plus(floor, ChronoUnit.MICROS), time.instant());
    }

    /** Returns the remote tier. */
    public @Nullable RemoteTier tier() {
        return tier;
    }

    /** Returns the clock by which entries age. */
    public TimeSource time() {
        return time;
    }

    /** Returns the scheduler. */
    public Scheduler scheduler() {
        return scheduler;
    }

    /** Returns the limit for the entries of all names. */
    public MemoryBudget memory() {
        return memory;
    }

    /** Reads the remote eviction log. The future completes within the tier's timeout, and never fails. */
    public CompletableFuture<?> catchUp() {
        return remoteEvictions == null ? DONE : remoteEvictions.catchUpForCaller();
    }

    /** Starts the periodic work, and undoes {@link #stop} and {@link #disconnect}. */
    public void start() {
        if (tier != null && remoteEvictions != null) {
            tier.start();
            remoteEvictions.start();
        }
        refreshes.resume();
        synchronized (this) {
            if (nextSweep == null) {
                nextSweep = scheduler.schedule(SWEEP_NANOS, this::sweepAndRepeat);
            }
        }
    }

    /** Ends the periodic work, and drains the background refreshes. Calls and evictions still work. */
    public void stop() {
        synchronized (this) {
            if (nextSweep != null) {
                nextSweep.cancel();
                nextSweep = null;
            }
        }
        try {
            refreshes.drain();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Sends the last evictions and leaves the remote tier. Calls still work, within this JVM. */
    public void disconnect() {
        repeats.flush();
        if (remoteEvictions != null) {
            remoteEvictions.stop();
        }
    }

    /** Drops the entries that can never be served again. */
    public void sweep() {
        log.sweep();
    }

    /** Returns what names a key in evictions. Within one JVM the commonest keys need no hashing for that. */
    String digest(Object key) {
        if (tier == null && key instanceof Long number) {
            return "#" + number;
        }
        return tier == null && key instanceof String text ? "'" + text : Keys.digest(key);
    }

    Dependencies dependenciesOfTags(List<Object> tags) {
        if (tags.isEmpty()) {
            return Dependencies.NONE;
        }
        long[] ids = new long[tags.size() + 1];
        Arrays.setAll(
                ids,
                i -> i == tags.size()
                        ? ALL_TAGS
                        : evictionOf(Eviction.TAGS, tags.get(i)).dependency());
        return Dependencies.of(ids);
    }

    /** Returns the longest {@code replica-lag} of any name, since a result's parts may come from any. */
    long longestReplicaLag() {
        return longestReplicaLag.get();
    }

    void noteReplicaLag(Duration lag) {
        longestReplicaLag.accumulateAndGet(Policy.nanos(lag), Math::max);
    }

    private void count(Collection<Eviction> evictions) {
        for (Eviction eviction : evictions) {
            NamedCache cache = caches.get(eviction.name());
            if (cache == null) {
                tagEvictions.add(eviction.equals(Eviction.TAGS_OF_EARLIER_RELEASE) ? 0 : 1);
            } else {
                cache.counts().countEviction();
            }
        }
    }

    private List<String> evictableNames() {
        return Stream.concat(caches.keySet().stream(), Stream.of(Eviction.TAGS)).toList();
    }

    private synchronized void sweepAndRepeat() {
        if (nextSweep != null) {
            scheduler.execute(this::sweep);
            nextSweep = scheduler.schedule(SWEEP_NANOS, this::sweepAndRepeat);
        }
    }
}
