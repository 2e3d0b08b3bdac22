package dev.stampede.core.invalidation;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * One database transaction. To the engine it is an earlier stamp, evictions that wait for its end, and results
 * that wait for its commit. Its monitor guards its state, since a reactive transaction moves between threads.
 */
public final class Transaction {

    /** The start of a transaction that was not seen to begin. It predates every eviction. */
    public static final long UNKNOWN_START = Long.MIN_VALUE;

    /** One that has completed, while its thread still has its resources: it evicts at once, and stores nothing. */
    public static final Transaction ENDED = ended();

    /** The most results that wait for a commit, so that a bulk job does not hoard all that it reads. */
    private static final int MOST_DEFERRED = 1000;

    /** The most keys of a name that wait for a commit. Beyond that the whole name is evicted. */
    private static final int MOST_EVICTED = 100_000;

    private enum State {
        OPEN,
        COMMITTED,
        ROLLED_BACK
    }

    final boolean threadBound;
    final long start;
    private final boolean readOnly;

    /** A child context has an engine of its own, so a transaction may evict from several. */
    private final Map<Invalidator, Map<String, Set<Eviction>>> evictions = new HashMap<>();

    private final Set<Long> evicted = new HashSet<>();
    private final List<Consumer<Boolean>> stores = new ArrayList<>(0);
    private int deferred;
    private boolean storesNothing;
    private State state = State.OPEN;

    /**
     * Creates an open transaction.
     *
     * @param threadBound whether only code on the caller's thread runs in it
     * @param start the scheduler's clock when it began, or earlier; or {@link #UNKNOWN_START}
     */
    public Transaction(boolean readOnly, boolean threadBound, long start) {
        this.readOnly = readOnly;
        this.threadBound = threadBound;
        this.start = start;
    }

    /** Returns whether a commit will save the changes that its code makes to the entities that it is given. */
    synchronized boolean savesEntities() {
        return !readOnly && threadBound && state == State.OPEN;
    }

    /** Returns whether it reads only committed data. One that evicts has written, whatever it declares. */
    synchronized boolean sharesReads() {
        return readOnly && evicted.isEmpty();
    }

    /** Returns whether it is going to evict a result with these dependencies. */
    synchronized boolean hasEvicted(Dependencies dependencies) {
        return dependencies.anyIn(evicted);
    }

    /** Evicts when this completes, or now if it has. The future is that of an eviction made now. */
    CompletableFuture<?> evict(Invalidator invalidator, Collection<Eviction> due) {
        synchronized (this) {
            if (state == State.OPEN) {
                if (!evictions.containsKey(invalidator)) {
                    invalidator.countDeferring(1);
                }
                Map<String, Set<Eviction>> byName = evictions.computeIfAbsent(invalidator, first -> new TreeMap<>());
                due.forEach(each -> defer(each, byName.computeIfAbsent(each.name(), name -> new LinkedHashSet<>())));
                return CompletableFuture.completedFuture(true);
            }
        }
        return invalidator.evict(due);
    }

    /** Applies the evictions, however it ended, and then the stores. Only the first call has an effect. */
    public CompletableFuture<?> complete(boolean committed) {
        return complete(committed, Invalidator::evict);
    }

    /** As {@link #complete(boolean)}, for a caller that cannot wait. The evictions hold in this JVM when it returns. */
    public void completeWithoutWaiting(boolean committed) {
        var unused = complete(committed, (invalidator, all) -> {
            invalidator.evictWithoutWaiting(all);
            return CompletableFuture.completedFuture(true);
        });
    }

    private CompletableFuture<?> complete(
            boolean committed, BiFunction<Invalidator, List<Eviction>, CompletableFuture<?>> evict) {
        Map<Invalidator, Map<String, Set<Eviction>>> due;
        synchronized (this) {
            if (state != State.OPEN) {
                return CompletableFuture.completedFuture(true);
            }
            state = committed ? State.COMMITTED : State.ROLLED_BACK;
            due = Map.copyOf(evictions);
        }
        List<CompletableFuture<?>> applied = new ArrayList<>(due.size());
        due.forEach((invalidator, byName) -> {
            List<Eviction> all = byName.values().stream().flatMap(Set::stream).toList();
            applied.add(evict.apply(invalidator, all).thenRun(() -> invalidator.countDeferring(-1)));
        });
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
        evictions.keySet().forEach(invalidator -> invalidator.countDeferring(-1));
        evictions.clear();
        evicted.clear();
    }

    /** Returns this while it is open, and then {@link #ENDED}: what an after-commit callback writes is not committed. */
    public synchronized Transaction orEnded() {
        return state == State.OPEN ? this : ENDED;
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

    private void defer(Eviction eviction, Set<Eviction> ofItsName) {
        Eviction wholeName = Eviction.ofName(eviction.name());
        if (!ofItsName.contains(wholeName)) {
            Eviction kept = ofItsName.size() < MOST_EVICTED ? eviction : wholeName;
            if (kept.equals(wholeName)) {
                ofItsName.clear();
            }
            ofItsName.add(kept);
            evicted.add(kept.dependency());
        }
    }

    private static Transaction ended() {
        Transaction ended = new Transaction(false, true, UNKNOWN_START);
        ended.state = State.ROLLED_BACK;
        return ended;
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
