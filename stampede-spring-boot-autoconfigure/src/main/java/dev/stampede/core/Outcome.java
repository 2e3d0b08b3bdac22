package dev.stampede.core;

import dev.stampede.value.copy.Snapshot;

/** How a flight ended, for its waiters. */
sealed interface Outcome {

    /** Returns whether the flight got a result, even one that its waiters cannot have. */
    default boolean hasResult() {
        return this instanceof Value || this == None.UNSHARED;
    }

    /**
     * There is a value.
     *
     * @param validUntil a waiter that joined later than this came too late for it
     * @param trustedUntil a waiter that joined later than this may have begun after an eviction elsewhere
     * @param found whether it was in the shared tier already, so that no load ran
     */
    record Value(Snapshot snapshot, long validUntil, long trustedUntil, boolean found) implements Outcome {}

    /** The method failed. */
    record Failed(Throwable failure) implements Outcome {}

    /** The outcomes that give a waiter nothing. */
    enum None implements Outcome {
        /** Decide again: there is a new entry, or a waiter has to take over. */
        RETRY,
        /** The value cannot be copied, so each waiter runs the method for itself. */
        UNSHARED
    }
}
