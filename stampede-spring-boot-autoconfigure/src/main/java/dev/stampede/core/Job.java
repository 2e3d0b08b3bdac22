package dev.stampede.core;

import org.jspecify.annotations.Nullable;

/** Work that runs in stretches between {@link Pause pauses}, one at a time, and blocks only in the user's method. */
interface Job {

    /** Runs up to the first pause; returns null at the end. */
    @Nullable
    Pause start();

    /** Returns false for a background refresh, whose end nobody awaits. */
    boolean hasCaller();

    /** Returns whether anybody but its caller depends on the load that is running. */
    boolean loadsForOthers();

    /** Lets go of all that the job still holds. Called once, however it ended. */
    void finish();
}
