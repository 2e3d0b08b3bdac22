package dev.stampede.core.store;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.stampede.core.invalidation.EvictionLog;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one region in this JVM. An entry is checked against the eviction log each time that it is read, so an
 * evicted one is never returned, and storing needs no lock against evictions.
 */
public final class LocalStore implements MemoryBudget.Member {

    /** The entries that only one transaction may have so far. */
    public final OwnResults own;

    private final Cache<Object, Entry> cache;
    private final ConcurrentMap<Object, Entry> entries;
    private final EvictionLog log;
    private final MemoryBudget memory;
    private final LongSupplier calls;

    private volatile long maxMemory;

    /** Creates a store within a budget, which judges by {@code calls} how busy it is. */
    public LocalStore(long maxMemory, EvictionLog log, MemoryBudget memory, LongSupplier calls) {
        this.maxMemory = maxMemory;
        this.log = log;
        this.memory = memory;
        this.calls = calls;
        own = new OwnResults(log);
        // Caffeine only bounds the memory. Its own expiry would double the cost of a hit.
        cache = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(maxMemory)
                .weigher((Object key, Entry entry) -> entry.weight)
                .removalListener((key, entry, cause) -> memory.count(-Objects.requireNonNull(entry).weight))
                .build();
        entries = cache.asMap();
        memory.add(this);
    }

    /** Returns the entry of a key, unless there is none or it has been evicted. It may have expired. */
    public @Nullable Entry get(Object key) {
        Entry entry = entries.get(key);
        return entry == null || entry.isValid(log) ? entry : null;
    }

    /** Returns the entry of a key even if it has been evicted, which is only good for telling why it was. */
    public @Nullable Entry getEvenIfEvicted(Object key) {
        return cache.policy().getIfPresentQuietly(key);
    }

    /** Returns the entries whose keys pass a test, without the evicted ones. It looks at every key. */
    public Stream<Map.Entry<Object, Entry>> find(Predicate<Object> keys) {
        return entries.entrySet().stream()
                .filter(found -> keys.test(found.getKey()) && found.getValue().isValid(log));
    }

    /** Returns whether an entry is small enough to be stored. */
    public boolean fits(Entry entry) {
        return entry.weight < largestEntry();
    }

    /** Stores an entry, unless the key has one whose load began later. */
    public void put(Object key, Entry entry) {
        entries.compute(key, (same, current) -> {
            if (current != null && current.order > entry.order && current.isValid(log)) {
                return current;
            }
            memory.count(entry.weight);
            return entry;
        });
        memory.enforce();
    }

    /** Removes the entry of a key, unless its load began later than the one with this order. */
    public void displace(Object key, long order) {
        entries.computeIfPresent(key, (same, current) -> current.order > order ? current : null);
    }

    /** Drops the entries that can never be served again. */
    public void sweep(long now) {
        entries.values().removeIf(entry -> entry.isDead(now) || !entry.isValid(log));
    }

    /** Returns the number of entries, with dead and evicted ones that are not yet swept. */
    public long size() {
        return cache.estimatedSize();
    }

    /** Returns the bytes that one entry has to stay below. */
    public long largestEntry() {
        return Math.min(Math.min(maxMemory, memory.limit()), Integer.MAX_VALUE);
    }

    /** Sets the most bytes that the entries may take. */
    public synchronized void resize(long bytes) {
        maxMemory = bytes;
        cache.policy().eviction().orElseThrow().setMaximum(bytes);
    }

    @Override
    public long bytes() {
        return cache.policy().eviction().orElseThrow().weightedSize().orElse(0);
    }

    @Override
    public long calls() {
        return calls.getAsLong();
    }

    @Override
    public synchronized void shrinkBy(long bytes) {
        cache.policy().eviction().orElseThrow().setMaximum(Math.max(0, bytes() - bytes));
        resize(maxMemory);
    }
}
