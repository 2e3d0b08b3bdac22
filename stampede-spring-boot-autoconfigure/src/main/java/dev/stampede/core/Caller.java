package dev.stampede.core;

import java.util.List;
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
    List<Result> results(int[] positions, @Nullable Object loaded);

    /** Returns the transaction that the method would run in. */
    @Nullable
    Transaction transaction();

    /** Returns whether a failure of its load may be due to its own transaction, so that another caller could succeed. */
    default boolean mayHaveCaused(Throwable failure) {
        return false;
    }

    /** Returns the leader whose load makes this call. */
    @Nullable
    Leader parent();

    /** Returns whether the call reloads its keys, whatever is stored. */
    boolean reloads();

    /**
     * Returns whether the call refreshes a stale entry even if its transaction keeps it from sharing the load. That is
     * so where every call of the method is in such a transaction, and no other caller would ever refresh the entry.
     */
    default boolean refreshesAlone() {
        return false;
    }

    /** Returns false if the method can start only on this thread, which rules out a wait for another call's load. */
    default boolean mayWait() {
        return true;
    }

    /** Returns whether {@link #detach} is worth trying. */
    boolean canDetach();

    /** Returns a caller that can load after this call has returned, outside its transaction; null if there is none. */
    @Nullable
    Caller detach();

    /** Wraps a task so that another thread runs it with the context that this thread has now. */
    Runnable carry(Runnable task);
}
