package dev.stampede.core;

import dev.stampede.value.copy.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * A caller's database transaction: what it will evict when it completes, and what it will store if it commits. Its
 * monitor guards its state, since a reactive transaction moves between threads.
 */
public sealed class Transaction permits CombinedTransaction {

    /** The mark of a transaction whose start was not seen. It predates every eviction. */
    public static final long UNKNOWN_START = -1;

    /** One that has completed, while its thread still has its resources: it evicts at once, and stores nothing. */
    public static final Transaction ENDED = ended();

    /** Numbers the evictions that this JVM makes or hears of. */
    static final AtomicLong EVICTIONS = new AtomicLong();

    /** The most results that wait for a commit, so that a bulk job does not hoard all that it reads. */
    private static final int MOST_DEFERRED = 1000;

    /** The most keys of a name that wait for a commit. Beyond that the whole name is evicted. */
    private static final int MOST_EVICTED = 100_000;

    private enum State {
        OPEN,
        COMMITTED,
        ROLLED_BACK
    }

    private static final class Evicted {
        final Set<Object> keys = new HashSet<>();
        boolean all;

        void add(Collection<Object> more) {
            if (!all) {
                keys.addAll(more);
                all = keys.size() > MOST_EVICTED;
            }
        }
    }

    private final boolean readOnly;
    final boolean threadBound;
    private final long start;
    private final Map<Cache, Evicted> evictions = new HashMap<>();
    private final List<Consumer<Boolean>> stores = new ArrayList<>(0);
    private int deferred;
    private boolean storesNothing;
    private State state = State.OPEN;

    /**
     * Creates an open transaction.
     *
     * @param threadBound whether only code on the caller's thread runs in it
     * @param start what {@link #mark} gave when it began, or earlier
     */
    public Transaction(boolean readOnly, boolean threadBound, long start) {
        this.readOnly = readOnly;
        this.threadBound = threadBound;
        this.start = start;
    }

    /** Returns a mark that tells the evictions so far from later ones. */
    public static long mark() {
        return EVICTIONS.get();
    }

    /** Evicts keys when this completes, or now if it has; the future is that of an eviction made now. */
    public CompletableFuture<?> evict(Cache cache, Collection<Object> keys) {
        return defer(cache, evicted -> evicted.add(keys)) ? Engine.DONE : cache.evict(keys);
    }

    /** As {@link #evict}, for every key. */
    public CompletableFuture<?> evictAll(Cache cache) {
        return defer(cache, evicted -> evicted.all = true) ? Engine.DONE : cache.evictAll();
    }

    /** Applies the evictions, however it ended, and then the stores. Only the first call has an effect. */
    public CompletableFuture<?> complete(boolean committed) {
        Map<Cache, Evicted> due;
        synchronized (this) {
            if (state != State.OPEN) {
                return Engine.DONE;
            }
            state = committed ? State.COMMITTED : State.ROLLED_BACK;
            due = Map.copyOf(evictions);
        }
        List<CompletableFuture<?>> applied = new ArrayList<>(due.size());
        due.forEach((cache, evicted) -> applied.add((evicted.all ? cache.evictAll() : cache.evict(evicted.keys))
                .thenRun(cache.pendingEvictions::decrementAndGet)));
        settleStores(committed);
        return CompletableFuture.allOf(applied.toArray(CompletableFuture<?>[]::new));
    }

    /**
     * Gives up storing, after a rollback to a savepoint. Later results are suspect too: a running load or a persistence
     * context may still hold rows that were undone.
     */
    public void discardStores() {
        synchronized (this) {
            storesNothing = true;
        }
        settleStores(false);
    }

    /** Forgets the evictions so far, without applying them. */
    public synchronized void discardEvictions() {
        evictions.keySet().forEach(cache -> cache.pendingEvictions.decrementAndGet());
        evictions.clear();
    }

    /** Returns this while it is open, and then {@link #ENDED}: what an after-commit callback writes is not committed. */
    public synchronized Transaction orEnded() {
        return state == State.OPEN ? this : ENDED;
    }

    /** A transaction that has evicted something has written, whatever it declares. */
    synchronized boolean isReadOnly() {
        return readOnly && evictions.isEmpty();
    }

    boolean holdsConnection() {
        return true;
    }

    /** Returns false if it needs the method's own result: a change to the copy of an entity would not be saved. */
    synchronized boolean accepts(Snapshot value) {
        return !value.holdsEntity() || readOnly || !threadBound || state != State.OPEN;
    }

    synchronized boolean hasEvicted(Cache cache, Object key) {
        Evicted evicted = evictions.get(cache);
        return evicted != null && (evicted.all || evicted.keys.contains(Variant.plain(key)));
    }

    boolean predatesEviction(Cache cache) {
        return cache.evictedAfter(start);
    }

    /** Returns whether what it reads now is fit for other callers: committed, and no older than any eviction. */
    boolean mayShare(Cache cache) {
        return isReadOnly() && !predatesEviction(cache);
    }

    /** Tells a store of so many results, exactly once, whether it may go ahead. */
    void whenComplete(int results, Consumer<Boolean> store) {
        boolean committed;
        synchronized (this) {
            if (state == State.OPEN && !storesNothing && deferred < MOST_DEFERRED) {
                deferred += results;
                stores.add(store);
                return;
            }
            committed = state == State.COMMITTED && !storesNothing;
        }
        store.accept(committed);
    }

    private static Transaction ended() {
        Transaction ended = new Transaction(false, true, UNKNOWN_START);
        ended.state = State.ROLLED_BACK;
        return ended;
    }

    private synchronized boolean defer(Cache cache, Consumer<Evicted> eviction) {
        if (state != State.OPEN) {
            return false;
        }
        if (!evictions.containsKey(cache)) {
            cache.pendingEvictions.incrementAndGet();
        }
        eviction.accept(evictions.computeIfAbsent(cache, c -> new Evicted()));
        return true;
    }

    private void settleStores(boolean committed) {
        List<Consumer<Boolean>> due;
        synchronized (this) {
            due = List.copyOf(stores);
            stores.clear();
        }
        due.forEach(store -> store.accept(committed));
    }
}
