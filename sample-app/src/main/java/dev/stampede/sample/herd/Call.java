package dev.stampede.sample.herd;

/**
 * What one caller of a herd went through.
 *
 * @param latencyMillis from the herd's release to this caller's outcome
 * @param connectionWaitMillis the part of that spent asking the pool for a connection
 * @param queried whether it got a connection, and so ran the query itself
 * @param failed whether it got an exception, as when the pool's timeout passes
 */
record Call(double latencyMillis, double connectionWaitMillis, boolean queried, boolean failed) {}
