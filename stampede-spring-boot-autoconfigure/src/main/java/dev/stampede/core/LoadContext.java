package dev.stampede.core;

import dev.stampede.core.invalidation.Transaction;
import dev.stampede.core.invalidation.TransactionScope;
import dev.stampede.core.store.Lifetime;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A running load, as the coalesced calls inside it and the calls that wait for it see it. It collects what the load is
 * built from, and it is a node in the graph of which load waits for which.
 */
public final class LoadContext {

    /** The load that each thread works for. It is public for the libraries that carry thread-locals between threads. */
    public static final ThreadLocal<@Nullable LoadContext> CURRENT = new ThreadLocal<>();

    /** The evictors that the load runs inside. The calls that it makes are inside them too, on whatever thread. */
    public final List<Transaction> runningEvictors;

    final boolean holdsConnection;

    /**
     * Completed when another load or a transaction is waiting for this one. To avoid deadlock, this load then skips the
     * concurrency limit, and waits for another instance for one lease at most.
     */
    final CompletableFuture<Void> blocksOthers = new CompletableFuture<>();

    /** When it began to lead, and then when the method began, on the scheduler's clock. Only its loader writes this. */
    volatile long startedAt;

    /** The loads that this one is waiting for. */
    private final Queue<LoadContext> needs = new ConcurrentLinkedQueue<>();

    /** Null until the load makes a coalesced call. The monitor guards it. */
    private @Nullable Parts parts;

    LoadContext(@Nullable TransactionScope transaction, long startedAt) {
        runningEvictors = transaction == null ? List.of() : transaction.runningEvictors();
        holdsConnection = transaction != null && transaction.holdsConnection();
        this.startedAt = startedAt;
        if (holdsConnection) {
            blocksOthers.complete(null);
        }
    }

    /** Returns the load that this thread works for. */
    public static @Nullable LoadContext current() {
        return CURRENT.get();
    }

    /** Sets the load that this thread works for, and returns the one that it worked for until now. */
    private static @Nullable LoadContext enter(@Nullable LoadContext context) {
        LoadContext outer = CURRENT.get();
        CURRENT.set(context);
        return outer;
    }

    /** Wraps a task so that, on whatever thread it runs, it works for the load that this thread works for now. */
    public static Runnable carry(Runnable task) {
        LoadContext context = CURRENT.get();
        if (context == null) {
            return task;
        }
        return () -> {
            LoadContext outer = enter(context);
            try {
                task.run();
            } finally {
                enter(outer);
            }
        };
    }

    /** Runs the method, so that the calls that it makes on this thread know themselves to be nested. */
    <T> T run(Supplier<T> method) {
        LoadContext outer = enter(this);
        try {
            return method.get();
        } finally {
            enter(outer);
        }
    }

    /** Notes that a coalesced call which bypassed the engine has failed. */
    public void partFailed() {
        parts().limit(Lifetime.BRIEF);
    }

    /** Returns where the coalesced calls that the load makes leave what its result inherits. */
    synchronized Parts parts() {
        if (parts == null) {
            parts = new Parts();
        }
        return parts;
    }

    /** Returns what the load's result inherits from the calls that it has made. */
    synchronized Parts.Inherited inherited() {
        return parts == null ? Parts.Inherited.NOTHING : parts.inherited();
    }

    /** Records that this load waits for the other, unless that would close a cycle. */
    boolean startWaitingFor(LoadContext other) {
        // The edge goes in before the search: of two waits that close a cycle together, at least one sees it.
        needs.add(other);
        if (other.reaches(this)) {
            needs.remove(other);
            return false;
        }
        other.blocksOthers.complete(null);
        return true;
    }

    void stopWaitingFor(LoadContext other) {
        needs.remove(other);
    }

    private boolean reaches(LoadContext goal) {
        Set<LoadContext> seen = new HashSet<>();
        Deque<LoadContext> open = new ArrayDeque<>();
        for (LoadContext next = this; next != null; next = open.poll()) {
            if (next == goal) {
                return true;
            }
            if (seen.add(next)) {
                open.addAll(next.needs);
            }
        }
        return false;
    }
}
