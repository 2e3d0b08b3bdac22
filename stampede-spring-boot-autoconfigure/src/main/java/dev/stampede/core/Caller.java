package dev.stampede.core;

import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.LoadResult;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What the engine needs from whoever makes a call. Keys are named by their positions in the call. */
public interface Caller {

    /**
     * Runs the method once, on this thread, for these keys. It never throws: the future holds the method's own value or
     * failure, and is complete on return unless the method is asynchronous. Cancelling it cancels the method's work.
     */
    CompletableFuture<?> load(int[] positions);

    /** Splits the value of a load into one result for each of its keys. */
    List<LoadResult> results(int[] positions, @Nullable Object loaded);

    /** Returns the results of a load that has ended, or throws the very failure that it ended with. */
    default List<LoadResult> resultsOf(CompletableFuture<?> load, int[] positions) throws Throwable {
        if (load.isCompletedExceptionally()) {
            throw load.handle((value, failure) -> failure).join();
        }
        return results(positions, load.join());
    }

    /** Returns the transactions that the method would run in. */
    @Nullable
    OpenTransactions transaction();

    /** Returns whether the caller's transactions let it have a stored value. */
    default boolean accepts(Entry entry) {
        OpenTransactions transaction = transaction();
        return transaction == null || transaction.accepts(entry.snapshot, entry.dependencies);
    }

    /** Returns whether a failure of its load may be due to its own transaction, so that another caller could succeed. */
    default boolean mayHaveCaused(Throwable failure) {
        return false;
    }

    /**
     * Returns whether the call's keys hold these traits of its parts. If not, its results are for this caller alone.
     *
     * @param traits each with the label of a method that has it
     */
    default boolean keysCover(Map<Trait, String> traits) {
        return false;
    }

    /** Returns the load that this call is part of. */
    @Nullable
    LoadContext parent();

    /**
     * Returns whether the call takes only what a plain cache could give it. It then runs the method itself where it would
     * get a result that is not to be stored, or fail because another call's load takes too long.
     */
    default boolean takesOnlyStored() {
        return false;
    }

    /** Returns whether an asynchronous call blocks for the remote tier, so that its method starts on this thread. */
    default boolean staysOnThread() {
        // The method has to start on the thread that holds the transaction. That thread blocks on a database anyway.
        OpenTransactions transaction = transaction();
        return transaction != null && transaction.isThreadBound();
    }

    /** Returns why some of the call's keys are null. */
    default MissReason whyNoKey() {
        return MissReason.NO_KEY;
    }

    /** Returns whether the call reloads its keys, whatever is stored. */
    boolean reloads();

    /**
     * Returns whether the call refreshes a stale entry even if its transaction keeps it from sharing the load. That is
     * so where every call of the method is in such a transaction, and no other caller would ever refresh the entry.
     */
    default boolean refreshesAlone() {
        return false;
    }

    /** Returns whether {@link #detach} is worth trying. */
    boolean canDetach();

    /** Returns a caller that can load after this call has returned, outside its transaction; null if there is none. */
    @Nullable
    Caller detach();

    /** Wraps a task so that another thread runs it with the context that this thread has now. */
    Runnable carry(Runnable task);
}
