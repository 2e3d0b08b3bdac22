package dev.stampede.core;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.Stamp;
import dev.stampede.core.store.Deadlines;
import dev.stampede.value.copy.Snapshot;

/** How a flight ended, for its waiters. */
sealed interface FlightResult {

    /** The method has run, here or elsewhere. A later eviction outdates its failure just as it does its value. */
    sealed interface Loaded extends FlightResult {

        Dependencies dependencies();

        Stamp stamp();
    }

    /**
     * There is a value.
     *
     * @param deadlines a waiter that joined after it had expired came too late for it
     * @param found whether it was in the remote tier already, so that no load ran
     */
    record Value(Snapshot snapshot, Dependencies dependencies, Stamp stamp, Deadlines deadlines, boolean found)
            implements Loaded {}

    /** The method failed, after it had made the coalesced calls with these dependencies. */
    record Failed(Throwable failure, Dependencies dependencies, Stamp stamp) implements Loaded {}

    /** The results that give a waiter nothing. */
    enum None implements FlightResult {
        /** Decide again: there is a new entry, or a waiter has to take over. */
        RETRY,
        /** Decide again, and count one load as waited for: another instance's, which left no value. */
        WAITED_IN_VAIN,
        /** The value cannot be copied, or is for the leader alone, so each waiter runs the method for itself. */
        UNSHAREABLE
    }
}
