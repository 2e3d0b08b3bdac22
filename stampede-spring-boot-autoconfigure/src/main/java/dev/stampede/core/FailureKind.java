package dev.stampede.core;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;

/** Tells a load that failed from a leader that was stopped. A stop says nothing of how a waiter's load would go. */
public enum FailureKind {

    /** The leader's thread was interrupted, or lacked its caller's context. */
    INTERRUPT,

    /** The load was cancelled, or something that it needed was. */
    CANCELLATION,

    /** The method failed. */
    FAILURE;

    private static final int DEEPEST_CAUSE = 16;

    /** Kotlin's {@code withTimeout} works by cancelling, but would time out for any caller. */
    private static final String KOTLIN_TIMEOUT = "kotlinx.coroutines.TimeoutCancellationException";

    /**
     * Returns the kind of what a load has just thrown.
     *
     * @param onThisThread false if the method had returned before it failed
     */
    public static FailureKind of(Throwable failure, boolean onThisThread) {
        List<Throwable> causes = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(DEEPEST_CAUSE)
                .toList();
        if (Thread.currentThread().isInterrupted()
                || causes.stream().anyMatch(LostContextException.class::isInstance)
                || (onThisThread && holdsOwnInterrupt(causes))) {
            return INTERRUPT;
        }
        return causes.stream().anyMatch(FailureKind::isCancellation) ? CANCELLATION : FAILURE;
    }

    /** A method may wrap its interrupt and leave the flag clear. Another thread's interrupt comes through a future. */
    private static boolean holdsOwnInterrupt(List<Throwable> causes) {
        return causes.stream()
                .takeWhile(cause -> !(cause instanceof ExecutionException || cause instanceof CompletionException))
                .anyMatch(InterruptedException.class::isInstance);
    }

    private static boolean isCancellation(Throwable cause) {
        return cause instanceof CancellationException
                && !cause.getClass().getName().equals(KOTLIN_TIMEOUT);
    }
}
