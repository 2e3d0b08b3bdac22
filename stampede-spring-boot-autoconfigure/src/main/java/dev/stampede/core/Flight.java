package dev.stampede.core;

import java.util.concurrent.CompletableFuture;

/**
 * One attempt to get one key's value, from the shared tier or from the method. Only its leader ends it, or the
 * {@link Landing} that the leader has started.
 */
final class Flight {

    final Store store;
    final Store.Slot slot;
    final Leader leader;

    /** Orders the flights of a slot by their start. */
    final long number;

    /** Whether others may join. If not, the slot only fences its result. */
    final boolean shared;

    /** Completed once, after the flight has left its slot. Never completed exceptionally. */
    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

    /** Whether its leader has left with the result, so that only a step of the shared tier keeps it from its end. */
    volatile boolean landing;

    Flight(Store store, Store.Slot slot, Leader leader, long number, boolean shared) {
        this.store = store;
        this.slot = slot;
        this.leader = leader;
        this.number = number;
        this.shared = shared;
    }
}
