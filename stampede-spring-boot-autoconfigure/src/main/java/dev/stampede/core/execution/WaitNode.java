package dev.stampede.core.execution;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** One load in the graph of which load waits for which. The graph shows the waits that would never end. */
public final class WaitNode {

    /** The loads that this one is waiting for. */
    final Queue<WaitNode> needs = new ConcurrentLinkedQueue<>();

    /** The permits that it is queued for. Only they write this. */
    volatile @Nullable Permits queuedFor;

    private volatile boolean awaited;
    private volatile boolean blocksConnection;

    /** Creates the node of a load whose caller may hold a database connection. */
    public WaitNode(boolean holdsConnection) {
        blocksConnection = holdsConnection;
    }

    /** Returns whether another load, or a caller that holds a connection, has been waiting for this one. */
    public boolean blocksOthers() {
        return awaited || blocksConnection;
    }

    /** Returns whether a connection stays taken until this load ends. The loads ahead of it may need that connection. */
    public boolean blocksConnection() {
        return blocksConnection;
    }

    /** Records that this load waits for the other, unless that would close a cycle. */
    public boolean startWaitingFor(WaitNode other) {
        // The edge goes in before the search: of two waits that close a cycle together, at least one sees it.
        needs.add(other);
        Set<WaitNode> reached = other.reachable();
        if (reached.contains(this)) {
            needs.remove(other);
            return false;
        }
        other.awaited = true;
        for (WaitNode load : reached) {
            if (blocksConnection) {
                load.blocksConnection = true;
            }
            Permits permits = load.queuedFor;
            if (permits != null) {
                permits.preventDeadlock(load);
            }
        }
        return true;
    }

    /** Undoes {@link #startWaitingFor}. */
    public void stopWaitingFor(WaitNode other) {
        needs.remove(other);
    }

    /** Returns this load and all that it is waiting for, at any depth. */
    private Set<WaitNode> reachable() {
        Set<WaitNode> seen = new HashSet<>();
        Deque<WaitNode> open = new ArrayDeque<>();
        for (WaitNode next = this; next != null; next = open.poll()) {
            if (seen.add(next)) {
                open.addAll(next.needs);
            }
        }
        return seen;
    }
}
