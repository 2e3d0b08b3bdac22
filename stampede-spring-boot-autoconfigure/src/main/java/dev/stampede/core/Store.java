package dev.stampede.core;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy.Eviction;
import dev.stampede.core.store.MemoryBudget;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One method's entries and flights, and the fence between them: a flight installs its result only if the slot in which
 * it started still stands, and an eviction removes the slot. Both happen under the key's lock in {@link #slots}, where
 * no user code ever runs.
 */
final class Store {

    /** A key's running flights. Written under the key's lock. */
    static final class Slot {
        final Object key;
        final @Nullable String digest;

        /** The flight to join. Earlier ones that hang, and private ones, run beside it. */
        private volatile @Nullable Flight current;

        private int running;
        private long started;
        private long stored;

        private Slot(Object key, @Nullable String digest) {
            this.key = key;
            this.digest = digest;
        }
    }

    private final com.github.benmanes.caffeine.cache.Cache<Object, Entry> entries;
    private final ConcurrentHashMap<Object, Slot> slots = new ConcurrentHashMap<>();
    private final KeyIndex index = new KeyIndex();
    private final boolean indexed;
    private final Counts counts;
    private final MemoryBudget memory;

    /** If the cache has a shared tier, keys can be found by their digests. */
    Store(long maxMemory, Cache cache) {
        indexed = cache.shared != null;
        counts = cache.counts();
        memory = cache.engine.memory();
        Caffeine<Object, Entry> builder = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(maxMemory)
                .weigher((Object key, Entry entry) -> entry.weight);
        this.entries = builder.removalListener((key, entry, cause) -> {
                    memory.count(-Objects.requireNonNull(entry).weight);
                    index.release(entry.digest, Objects.requireNonNull(key));
                })
                .build();
    }

    @Nullable
    Entry entry(Object key) {
        return entries.getIfPresent(key);
    }

    /** Returns the flight that others may join. */
    @Nullable
    Flight flight(Object key) {
        Slot slot = slots.get(key);
        return slot == null ? null : slot.current;
    }

    /** Returns whether this is the flight that others find, and no earlier one of its key is still running. */
    boolean fliesAlone(Flight flight) {
        return flight(flight.slot.key) == flight && flight.slot.running == 1;
    }

    @Nullable
    Object key(String digest) {
        return index.key(digest);
    }

    /** Returns the key's current flight if it is one to join; otherwise starts one for the leader. */
    Flight enter(Object key, Leader leader, boolean shared, Predicate<Flight> joinable) {
        Flight[] entered = new Flight[1];
        slots.compute(key, (k, standing) -> {
            Slot slot = standing != null ? standing : open(key);
            Flight flight = slot.current;
            if (flight == null || !joinable.test(flight)) {
                flight = new Flight(this, slot, leader, ++slot.started, shared);
                slot.running++;
                counts.flights.increment();
                if (shared) {
                    slot.current = flight;
                }
            }
            entered[0] = flight;
            return slot;
        });
        return Objects.requireNonNull(entered[0]);
    }

    /** Stores an old value for a flight to fall back on, if the key is not evicted and no load has stored meanwhile. */
    void keep(Flight flight, Entry old) {
        slots.computeIfPresent(flight.slot.key, (key, slot) -> {
            if (slot == flight.slot && slot.stored == 0) {
                put(key, old);
            }
            return slot;
        });
    }

    /**
     * Ends a flight. If it has a result, that displaces the key's entry with the given one or with none, unless the key
     * was evicted or a later flight has done so.
     */
    void end(Flight flight, Outcome outcome, @Nullable Entry entry) {
        try {
            slots.computeIfPresent(flight.slot.key, (key, slot) -> {
                if (slot != flight.slot) {
                    return slot;
                }
                if (outcome.hasResult() && flight.number > slot.stored) {
                    slot.stored = flight.number;
                    if (entry == null) {
                        entries.invalidate(key);
                    } else {
                        put(key, entry);
                    }
                }
                if (slot.current == flight) {
                    slot.current = null;
                }
                return --slot.running == 0 ? close(slot) : slot;
            });
        } finally {
            counts.flights.decrement();
            flight.outcome.complete(outcome);
        }
    }

    /** Evicts a plain key and its variants. */
    void evict(Object plain) {
        for (Object key : index.withVariants(plain)) {
            slots.compute(key, (k, slot) -> {
                entries.invalidate(key);
                return slot == null ? null : close(slot);
            });
        }
    }

    /** Ends the waits for another instance of the leaders of a plain key and its variants. */
    void wake(Object plain) {
        for (Object key : index.withVariants(plain)) {
            Flight flight = flight(key);
            if (flight != null) {
                flight.leader.wake();
            }
        }
    }

    /** Drops this very entry, and leaves the key's flights alone. */
    void drop(Object key, Entry entry) {
        entries.asMap().remove(key, entry);
    }

    void sweep(long now) {
        entries.asMap().values().removeIf(entry -> entry.isDead(now));
    }

    long size() {
        return entries.estimatedSize();
    }

    Eviction<Object, Entry> bound() {
        return entries.policy().eviction().orElseThrow();
    }

    private void put(Object key, Entry entry) {
        index.hold(entry.digest, key);
        memory.count(entry.weight);
        entries.put(key, entry);
        memory.enforce();
    }

    private Slot open(Object key) {
        Slot slot = new Slot(key, indexed ? Variant.digest(key) : null);
        index.hold(slot.digest, key);
        return slot;
    }

    private @Nullable Slot close(Slot slot) {
        index.release(slot.digest, slot.key);
        return null;
    }
}
