package dev.stampede.core;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A call that leads flights, as other calls see it: a node in the graph of who waits for whom. */
public final class Leader {

    private static final ThreadLocal<@Nullable Leader> LOADING = new ThreadLocal<>();

    final boolean holdsConnection;

    /**
     * Completes once something that others may need is held until this leader is done: a permit, a lease or a
     * connection. It then takes no permit and waits for another instance for one lease at most.
     */
    final CompletableFuture<Void> hurried = new CompletableFuture<>();

    /** When it began to lead, or to load, by {@link System#nanoTime}. */
    volatile long startedAt = System.nanoTime();

    /** Completing this ends its wait for another instance. Replaced before each acquire. */
    volatile @Nullable CompletableFuture<Void> alarm;

    /** The leaders that this one's load is waiting for. */
    private final Queue<Leader> needs = new ConcurrentLinkedQueue<>();

    Leader(@Nullable Transaction transaction) {
        holdsConnection = transaction != null && transaction.holdsConnection();
        if (holdsConnection) {
            hurried.complete(null);
        }
    }

    /** Returns the leader whose load is running on this thread. */
    public static @Nullable Leader current() {
        return LOADING.get();
    }

    /** Runs a load, so that the calls that it makes on this thread know themselves to be nested. */
    <T> T load(Supplier<T> load) {
        Leader outer = LOADING.get();
        LOADING.set(this);
        try {
            return load.get();
        } finally {
            LOADING.set(outer);
        }
    }

    void wake() {
        CompletableFuture<Void> set = alarm;
        if (set != null) {
            set.complete(null);
        }
    }

    /** Records that this load waits for the other's, unless that would close a cycle. */
    boolean startWaitingFor(Leader other) {
        // The edge goes in before the search: of two waits that close a cycle together, at least one sees it.
        needs.add(other);
        if (other.reaches(this)) {
            needs.remove(other);
            return false;
        }
        other.hurried.complete(null);
        return true;
    }

    void stopWaitingFor(Leader other) {
        needs.remove(other);
    }

    private boolean reaches(Leader goal) {
        Set<Leader> seen = new HashSet<>();
        Deque<Leader> open = new ArrayDeque<>();
        for (Leader next = this; next != null; next = open.poll()) {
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
