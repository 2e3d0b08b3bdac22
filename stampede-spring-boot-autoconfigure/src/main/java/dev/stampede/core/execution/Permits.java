package dev.stampede.core.execution;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Limits the loads of a name that run at once. It is a fair semaphore that blocks nobody: a ticket completes when its
 * turn has come.
 *
 * <p>A load that has a permit may be waiting for one that is queued, as when a method calls another of its name. It
 * then lends that load its permit, so the limit holds and nothing deadlocks.
 */
public final class Permits {

    private final int limit;

    /** The load that is using each permit that is taken. Searches from other names read this without the monitor. */
    private final Set<WaitNode> users = ConcurrentHashMap.newKeySet();

    /** The permit of each load that has one. A permit is a stack: its user, and below that the loads that have lent it. */
    private final Map<WaitNode, Deque<WaitNode>> permits = new HashMap<>();

    private final Map<WaitNode, CompletableFuture<Void>> queue = new LinkedHashMap<>();

    /** Creates so many permits. */
    public Permits(int limit) {
        this.limit = limit;
    }

    /** Returns a ticket, which is complete at once if a permit is free. */
    public CompletableFuture<Void> take(WaitNode load) {
        CompletableFuture<Void> ticket = new CompletableFuture<>();
        synchronized (this) {
            if (users.size() < limit) {
                use(new ArrayDeque<>(1), load);
                ticket.complete(null);
                return ticket;
            }
            queue.put(load, ticket);
            load.queuedFor = this;
        }
        if (load.blocksOthers()) {
            preventDeadlock(load);
        }
        return ticket;
    }

    /** Gives up a load's permit, or its place in the queue. */
    public void giveBack(WaitNode load) {
        List<CompletableFuture<Void>> admitted = new ArrayList<>(1);
        synchronized (this) {
            queue.remove(load);
            load.queuedFor = null;
            Deque<WaitNode> permit = permits.remove(load);
            if (permit == null) {
                return;
            }
            permit.remove(load);
            users.remove(load);
            if (!permit.isEmpty()) {
                users.add(permit.getFirst());
                lend(permit.getFirst(), new HashSet<>(), admitted);
            } else if (!queue.isEmpty()) {
                WaitNode next = queue.keySet().iterator().next();
                use(permit, next);
                admitted.add(dequeue(next));
            }
        }
        admitted.forEach(ticket -> ticket.complete(null));
    }

    /** Lets a queued load that somebody is waiting for go ahead, if its turn could otherwise never come. */
    void preventDeadlock(WaitNode queued) {
        List<CompletableFuture<Void>> admitted = new ArrayList<>(1);
        synchronized (this) {
            if (!queue.containsKey(queued)) {
                return;
            }
            if (queued.blocksConnection()) {
                // The connection pool limits such loads, and the permits' users may all be waiting for that pool.
                admitted.add(dequeue(queued));
            } else {
                Set<WaitNode> seen = new HashSet<>();
                List.copyOf(users).forEach(user -> lend(user, seen, admitted));
            }
        }
        admitted.forEach(ticket -> ticket.complete(null));
    }

    /** Passes a user's permit to a queued load that it is waiting for, if there is one. */
    private void lend(WaitNode user, Set<WaitNode> seen, List<CompletableFuture<Void>> admitted) {
        WaitNode borrower = queuedAmong(user.needs, seen);
        if (borrower != null) {
            users.remove(user);
            use(Objects.requireNonNull(permits.get(user)), borrower);
            admitted.add(dequeue(borrower));
        }
    }

    /** Searches loads and what they are waiting for. One that is queued for another name waits for that name's users. */
    private @Nullable WaitNode queuedAmong(Iterable<WaitNode> loads, Set<WaitNode> seen) {
        for (WaitNode load : loads) {
            if (queue.containsKey(load)) {
                return load;
            }
            Permits other = load.queuedFor;
            WaitNode found = seen.add(load) ? queuedAmong(other == null ? load.needs : other.users, seen) : null;
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    private void use(Deque<WaitNode> permit, WaitNode load) {
        permit.addFirst(load);
        permits.put(load, permit);
        users.add(load);
    }

    private CompletableFuture<Void> dequeue(WaitNode load) {
        load.queuedFor = null;
        return Objects.requireNonNull(queue.remove(load));
    }
}
