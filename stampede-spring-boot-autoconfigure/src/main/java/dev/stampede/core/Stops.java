package dev.stampede.core;

import java.nio.channels.ClosedByInterruptException;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Tells a leader that was stopped from a load that failed. A stop says nothing of how a waiter's load would go. */
public final class Stops {

    private static final int DEEPEST_CAUSE = 16;

    /** Kotlin's {@code withTimeout} works by cancelling, but would time out for any caller. */
    private static final String KOTLIN_TIMEOUT = "kotlinx.coroutines.TimeoutCancellationException";

    private Stops() {}

    /** Returns whether a load that has just failed on this thread was interrupted, or lacked its caller's context. */
    public static boolean isInterrupt(Throwable failure) {
        return Thread.currentThread().isInterrupted()
                || hasCause(failure, cause -> isLeadersInterrupt(cause) || cause instanceof LostContextException);
    }

    /** A method may wrap its interrupt and leave the flag clear. Another thread's interrupt has no load on its stack. */
    private static boolean isLeadersInterrupt(Throwable cause) {
        return (cause instanceof InterruptedException || cause instanceof ClosedByInterruptException)
                && Arrays.stream(cause.getStackTrace())
                        .anyMatch(frame -> frame.getClassName().equals(Leader.class.getName()));
    }

    /** Returns whether a load failed because it was cancelled, or something that it needed was. */
    public static boolean isCancellation(Throwable failure) {
        return hasCause(
                failure,
                cause -> cause instanceof CancellationException
                        && !cause.getClass().getName().equals(KOTLIN_TIMEOUT));
    }

    private static boolean hasCause(Throwable failure, Predicate<Throwable> sought) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(DEEPEST_CAUSE)
                .anyMatch(sought);
    }
}
