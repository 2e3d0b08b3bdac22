package dev.stampede.core.invalidation;

import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One database transaction. To the engine it is an earlier stamp, {@link PendingEvictions} that wait for its end, and
 * {@link PendingResults} that wait for its commit. Its monitor guards its state, since a reactive transaction moves
 * between threads.
 */
public final class Transaction {

    /** The start of a transaction that was not seen to begin. It predates every eviction. */
    public static final long UNKNOWN_START = Long.MIN_VALUE;

    /** One that has completed, while its thread still has its resources: it evicts at once, and stores nothing. */
    public static final Transaction ENDED = ended(false);

    /** As {@link #ENDED}, for one that is known to have saved nothing. */
    public static final Transaction UNDONE = ended(true);

    private enum State {
        OPEN,
        COMMITTED,
        /** It has rolled back, or its commit has failed, perhaps after the database had made it. */
        FAILED
    }

    final boolean threadBound;
    final long start;
    private final boolean readOnly;

    private State state = State.OPEN;
    private final PendingEvictions evictions = new PendingEvictions();

    /** Null once it has completed, or has rolled back to a savepoint. */
    private @Nullable PendingResults results = new PendingResults();

    /** The puts that its commit has let through, until its evictions hold. */
    private final Queue<Supplier<CompletableFuture<?>>> duePuts = new ConcurrentLinkedQueue<>();

    private boolean storesNothing;
    private volatile boolean undone;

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

    private static Transaction ended(boolean undone) {
        Transaction ended = new Transaction(false, true, UNKNOWN_START);
        ended.state = State.FAILED;
        ended.results = null;
        ended.undone = undone;
        return ended;
    }

    synchronized boolean isOpen() {
        return state == State.OPEN;
    }

    /** Returns this while it is open, and then {@link #ENDED}: what an after-commit callback writes is not committed. */
    public Transaction orEnded() {
        return isOpen() ? this : ENDED;
    }

    /** Returns whether a commit will save the changes that its code makes to the entities that it is given. */
    boolean savesEntities() {
        return !readOnly && threadBound && isOpen();
    }

    /** Returns whether it reads only committed data. One that evicts has written, whatever it declares. */
    boolean sharesReads() {
        return readOnly && evictionCount() == 0;
    }

    synchronized long evictionCount() {
        return evictions.count();
    }

    /** Returns whether it is going to evict a result with these dependencies. */
    synchronized boolean hasEvicted(Dependencies dependencies) {
        return evictions.reach(dependencies, 0);
    }

    /** Evicts when this completes, or now if it has. The future is that of an eviction made now. */
    CompletableFuture<?> evict(Delivery delivery, Collection<Eviction> due) {
        synchronized (this) {
            if (state == State.OPEN) {
                evictions.add(delivery, due);
                return CompletableFuture.completedFuture(true);
            }
        }
        return delivery.make(due, undone, true);
    }

    /** Forgets the evictions so far, without applying them. */
    public synchronized void discardEvictions() {
        evictions.discard();
    }

    synchronized void remember(Object key, PendingResults.Own result) {
        if (results != null) {
            results.remember(key, result);
        }
    }

    /** Returns what it remembers under a key, unless it has evicted that since. */
    synchronized @Nullable Object recall(Object key) {
        PendingResults.Own own = results == null ? null : results.recall(key);
        return own == null || evictions.reach(own.dependencies(), own.evictions()) ? null : own.result();
    }

    /** Runs the store of a put once this has committed and its evictions hold, unless a later one reaches the put. */
    void afterCommit(Dependencies dependencies, Supplier<CompletableFuture<?>> store) {
        long earlier = evictionCount();
        whenComplete(1, committed -> {
            synchronized (this) {
                if (committed && !evictions.reach(dependencies, earlier)) {
                    duePuts.add(store);
                }
            }
        });
    }

    /** Tells a store of so many results, exactly once, whether it may go ahead. */
    void whenComplete(int count, Consumer<Boolean> store) {
        boolean committed;
        synchronized (this) {
            if (results != null && results.defer(count, store)) {
                return;
            }
            committed = state == State.COMMITTED && !storesNothing;
        }
        store.accept(committed);
    }

    /**
     * Gives up its results, after a rollback to a savepoint. Later ones are suspect too: a running load or a persistence
     * context may still hold rows that were undone.
     */
    public void discardStores() {
        synchronized (this) {
            storesNothing = true;
        }
        settleResults(false);
    }

    /** Notes that it is about to roll back without having tried to commit. */
    public void markUndone() {
        undone = true;
    }

    /** Returns whether it is known to save nothing. */
    public boolean isUndone() {
        return undone;
    }

    /** Applies the evictions, however it ended, and then the stores. Only the first call has an effect. */
    public CompletableFuture<?> complete(boolean committed) {
        CompletableFuture<?> evicted = complete(committed, true);
        if (duePuts.isEmpty()) {
            return evicted;
        }
        List<Supplier<CompletableFuture<?>>> puts = List.copyOf(duePuts);
        duePuts.clear();
        return evicted.thenCompose(
                done -> CompletableFuture.allOf(puts.stream().map(Supplier::get).toArray(CompletableFuture<?>[]::new)));
    }

    /** As {@link #complete(boolean)}, for a caller that cannot wait. The evictions hold in this JVM when it returns. */
    public void completeWithoutWaiting(boolean committed) {
        var unused = complete(committed, false);
    }

    private CompletableFuture<?> complete(boolean committed, boolean canWait) {
        synchronized (this) {
            if (state != State.OPEN) {
                return CompletableFuture.completedFuture(true);
            }
            state = committed ? State.COMMITTED : State.FAILED;
        }
        CompletableFuture<?> applied = evictions.apply(undone, canWait);
        settleResults(committed);
        return applied;
    }

    private void settleResults(boolean committed) {
        PendingResults due;
        synchronized (this) {
            due = results;
            results = null;
        }
        if (due != null) {
            due.settle(committed);
        }
    }
}
