package dev.stampede.core;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The point at which a {@link Job} cannot go on until a future completes. A {@link Driver} sits it out, on the caller's
 * thread or on none, which is all that tells a blocking call from an asynchronous one.
 *
 * @param nanos the longest that a {@link Kind#WAIT} lasts
 * @param then the rest of the job, up to its next pause; gives null at the job's end
 */
record Pause(Kind kind, CompletableFuture<?> until, long nanos, Supplier<@Nullable Pause> then) {

    enum Kind {
        /** For a step of the shared tier, which has its own short deadline. */
        STEP,
        /** For the caller's own load. */
        LOAD,
        /** For somebody else. An interrupt or a cancellation ends the job here. */
        WAIT
    }

    static Pause step(CompletableFuture<?> step, Supplier<@Nullable Pause> then) {
        return new Pause(Kind.STEP, step, 0, then);
    }

    static Pause load(CompletableFuture<?> load, Supplier<@Nullable Pause> then) {
        return new Pause(Kind.LOAD, load, 0, then);
    }

    static Pause waitFor(CompletableFuture<?> other, long nanos, Supplier<@Nullable Pause> then) {
        return new Pause(Kind.WAIT, other, nanos, then);
    }
}
