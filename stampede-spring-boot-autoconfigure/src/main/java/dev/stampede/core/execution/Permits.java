package dev.stampede.core.execution;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A fair semaphore that blocks nobody: a ticket completes when its turn has come. */
public final class Permits {

    private final Set<CompletableFuture<Void>> queue = new LinkedHashSet<>();
    private int free;

    /** Creates so many permits. */
    public Permits(int permits) {
        free = permits;
    }

    /** Returns a ticket, which is complete at once if a permit is free. */
    public synchronized CompletableFuture<Void> take() {
        CompletableFuture<Void> ticket = new CompletableFuture<>();
        if (free > 0) {
            free--;
            ticket.complete(null);
        } else {
            queue.add(ticket);
        }
        return ticket;
    }

    /** Gives up a ticket's permit, or its place in the queue. Call it once for each. */
    @SuppressWarnings("CollectionUndefinedEquality") // Tickets go by identity.
    public void giveBack(CompletableFuture<Void> ticket) {
        CompletableFuture<Void> next;
        synchronized (this) {
            if (queue.remove(ticket)) {
                return;
            }
            Iterator<CompletableFuture<Void>> waiting = queue.iterator();
            if (!waiting.hasNext()) {
                free++;
                return;
            }
            next = waiting.next();
            waiting.remove();
        }
        next.complete(null);
    }
}
