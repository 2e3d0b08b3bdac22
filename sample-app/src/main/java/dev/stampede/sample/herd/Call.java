package dev.stampede.sample.herd;

import org.jspecify.annotations.Nullable;

/**
 * What one caller of a herd went through.
 *
 * @param latencyMillis from the herd's release to this caller's outcome
 * @param connectionWaitMillis the part of that spent asking the pool for a connection
 * @param queried whether it got a connection, and so ran the query itself
 * @param failure why the call failed, as the end of a sentence, or null if it did not
 */
record Call(
        double latencyMillis,
        double connectionWaitMillis,
        boolean queried,
        @Nullable String failure) {}
