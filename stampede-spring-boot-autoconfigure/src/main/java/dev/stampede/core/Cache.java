package dev.stampede.core;

import dev.stampede.core.SharedTier.SharedCache;
import dev.stampede.value.key.Keys;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One name: the entries of its methods, its limits, its counts and its evictions. */
public final class Cache {

    /**
     * What a name may use.
     *
     * @param maxMemory estimated bytes, in equal shares for its methods
     * @param maxConcurrentLoads 0 for no limit
     */
    public record Limits(long maxMemory, int maxConcurrentLoads) {}

    final Engine engine;
    final @Nullable SharedCache shared;
    final @Nullable Permits permits;

    /** The number of open transactions that have evicted something here. */
    final AtomicInteger pendingEvictions = new AtomicInteger();

    /** The places for background refreshes that it has left. */
    final Semaphore refreshes = new Semaphore(BackgroundRefreshes.MOST_OF_A_NAME);

    volatile Observer observer = new Observer() {};

    private final String name;
    private final Limits limits;
    private final Counts counts = new Counts();
    private final List<Entries> methods = new CopyOnWriteArrayList<>();
    private final AtomicLong lastEviction = new AtomicLong();

    Cache(Engine engine, String name, Limits limits) {
        this.engine = engine;
        this.name = name;
        this.limits = limits;
        permits = limits.maxConcurrentLoads == 0 ? null : new Permits(limits.maxConcurrentLoads);
        SharedTier tier = engine.tier();
        shared = tier == null ? null : tier.open(name, new Messages());
    }

    /** Adds a method. */
    public synchronized Entries add(Entries.Owner owner, Policy policy) {
        long share = limits.maxMemory / (methods.size() + 1);
        methods.forEach(entries -> entries.resize(share));
        Entries added = new Entries(this, owner, policy, share);
        methods.add(added);
        engine.memory().add(added);
        return added;
    }

    /**
     * Evicts keys from every method: in the shared tier first, so that no flight can fetch them from there again, and
     * then here. The future completes normally, within one step.
     */
    public CompletableFuture<?> evict(Collection<Object> keys) {
        noteEviction();
        counts.evictions.add(keys.size());
        Runnable here = () -> methods.forEach(entries -> keys.forEach(entries.store::evict));
        return (shared == null
                        ? Engine.DONE
                        : shared.evict(keys.stream().map(Keys::digest).toList()))
                .thenRun(here);
    }

    /** As {@link #evict}, for every key. */
    public CompletableFuture<?> evictAll() {
        noteEviction();
        counts.evictions.increment();
        return (shared == null ? Engine.DONE : shared.evictAll()).thenRun(this::clear);
    }

    /** Sets who is told of loads and waits. */
    public void observe(Observer observer) {
        this.observer = observer;
    }

    /** Returns the name. */
    public String name() {
        return name;
    }

    /** Returns its limits. */
    public Limits limits() {
        return limits;
    }

    /** Returns its live counts. */
    public Counts counts() {
        return counts;
    }

    /** Returns its methods, of which a name that is only evicted has none. */
    public List<Entries> methods() {
        return List.copyOf(methods);
    }

    /** Returns the number of local entries, with dead ones that are not yet swept. */
    public long size() {
        return methods.stream().mapToLong(entries -> entries.store.size()).sum();
    }

    /** Returns the estimated bytes of the local entries. */
    public long memory() {
        return methods.stream()
                .mapToLong(entries -> entries.store.bound().weightedSize().orElse(0))
                .sum();
    }

    boolean hasPendingEvictions() {
        return pendingEvictions.get() != 0;
    }

    void noteEviction() {
        lastEviction.accumulateAndGet(Transaction.EVICTIONS.incrementAndGet(), Math::max);
    }

    boolean evictedAfter(long mark) {
        return lastEviction.get() > mark;
    }

    void sweep() {
        methods.forEach(entries -> entries.store.sweep(entries.now()));
    }

    private synchronized void clear() {
        methods.forEach(Entries::clear);
    }

    private final class Messages implements SharedTier.Listener {

        @Override
        public void evicted(String digest) {
            noteEviction();
            freed(digest);
            withKey(digest, Store::evict);
        }

        @Override
        public void evictedAll() {
            noteEviction();
            clear();
        }

        @Override
        public void freed(String digest) {
            withKey(digest, Store::wake);
        }

        private void withKey(String digest, BiConsumer<Store, Object> action) {
            for (Entries entries : methods) {
                Store store = entries.store;
                Object key = store.key(digest);
                if (key != null) {
                    action.accept(store, key);
                }
            }
        }
    }
}
