package dev.stampede.core.execution;

import java.util.concurrent.CompletableFuture;

/**
 * The point at which a {@link Job} cannot go on until a future completes.
 *
 * @param nanos the longest that a {@link Kind#WAIT} lasts
 */
public record Suspension(Kind kind, CompletableFuture<?> until, long nanos) {

    /** What a job waits for. */
    public enum Kind {
        /** A request to the remote tier, which has a deadline of its own. */
        REQUEST,
        /** The caller's own load. */
        LOAD,
        /** Somebody else. An interrupt or a cancellation ends the job here. */
        WAIT
    }

    /** Returns a wait for the remote tier. */
    public static Suspension forRequest(CompletableFuture<?> reply) {
        return new Suspension(Kind.REQUEST, reply, 0);
    }

    /** Returns a wait for the caller's own load. */
    public static Suspension forLoad(CompletableFuture<?> load) {
        return new Suspension(Kind.LOAD, load, 0);
    }

    /** Returns a wait for somebody else, which ends after so many nanoseconds at the latest. */
    public static Suspension forOthers(CompletableFuture<?> others, long nanos) {
        return new Suspension(Kind.WAIT, others, nanos);
    }
}
