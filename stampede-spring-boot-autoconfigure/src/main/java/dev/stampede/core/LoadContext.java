package dev.stampede.core;

import dev.stampede.core.execution.WaitNode;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Transaction;
import dev.stampede.core.store.Lifetime;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A running load, as the coalesced calls inside it and the calls that wait for it see it. It collects what the load is
 * built from.
 */
public final class LoadContext {

    /** The load that each thread works for. It is public for the libraries that carry thread-locals between threads. */
    public static final ThreadLocal<@Nullable LoadContext> CURRENT = new ThreadLocal<>();

    /** The evictors that the load runs inside. The calls that it makes are inside them too, on whatever thread. */
    public final List<Transaction> runningEvictors;

    final boolean holdsConnection;

    final WaitNode node;

    /** The log against which the load's result is checked, or null if no result is built from its calls. */
    final @Nullable EvictionLog log;

    /** When it began to lead, and then when the method began, on the scheduler's clock. Only its loader writes this. */
    volatile long startedAt;

    /** A task that the load has started may outlive it by far, as a periodic one does, and is then no part of it. */
    private volatile boolean ended;

    /** Null until the load makes a coalesced call. Most never do, so only its creation takes the monitor. */
    private volatile @Nullable Parts parts;

    /** The load whose result is built from the calls inside this one. That is this load, unless it is a {@link Turn}'s. */
    private @Nullable LoadContext owner = this;

    LoadContext(@Nullable EvictionLog log, @Nullable OpenTransactions transaction, long startedAt) {
        this.log = log;
        runningEvictors = transaction == null ? List.of() : transaction.runningEvictors();
        holdsConnection = transaction != null && transaction.holdsConnection();
        this.startedAt = startedAt;
        node = new WaitNode(holdsConnection);
    }

    /** Returns a load that has no result of Stampede's, so that the calls inside it are parts of the load around it. */
    static LoadContext passingOn(@Nullable OpenTransactions transaction, long startedAt) {
        LoadContext owner = currentOwner();
        LoadContext load = new LoadContext(owner == null ? null : owner.log, transaction, startedAt);
        load.owner = owner;
        return load;
    }

    /** Returns the innermost load of this thread that has a result of Stampede's. */
    public static @Nullable LoadContext currentOwner() {
        LoadContext context = current();
        return context == null ? null : context.owner;
    }

    /** Returns the load that this thread works for. */
    public static @Nullable LoadContext current() {
        LoadContext context = CURRENT.get();
        return context == null ? null : context.unlessEnded();
    }

    /** Sets the load that this thread works for, and returns the one that it worked for until now. */
    private static @Nullable LoadContext enter(@Nullable LoadContext context) {
        LoadContext outer = CURRENT.get();
        CURRENT.set(context);
        return outer;
    }

    /** Wraps a task so that, on whatever thread it runs, it works for the load that this thread works for now. */
    public static Runnable carry(Runnable task) {
        LoadContext context = current();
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
        if (owner != null && owner != this) {
            return owner.parts();
        }
        Parts known = parts;
        if (known == null) {
            known = new Parts();
            parts = known;
        }
        return known;
    }

    /** Returns what the load's result inherits from the calls that it has made. */
    Parts.Inherited inherited() {
        Parts known = parts;
        return known == null ? Parts.Inherited.NOTHING : known.inherited();
    }

    /** Lets go of the parts, and makes the load unknown to whatever still carries it. */
    void end() {
        ended = true;
        if (parts != null) {
            parts = null;
        }
    }

    /** Returns this load, or null once it has ended. */
    public @Nullable LoadContext unlessEnded() {
        return (owner == null ? ended : owner.ended) ? null : this;
    }
}
