package dev.stampede.core;

import java.nio.channels.ClosedByInterruptException;
import java.util.concurrent.CancellationException;

/** Tells a leader that was stopped from a load that failed. A stop says nothing of how a waiter's load would go. */
public final class Stops {

    private static final int DEEPEST_CAUSE = 16;

    /** Kotlin's {@code withTimeout} works by cancelling, but would time out for any caller. */
    private static final String KOTLIN_TIMEOUT = "kotlinx.coroutines.TimeoutCancellationException";

    private Stops() {}

    /** Returns whether a load that has just failed on this thread was interrupted, cancelled or without its context. */
    public static boolean isStop(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
            if (cause instanceof InterruptedException
                    || cause instanceof ClosedByInterruptException
                    || (cause instanceof CancellationException
                            && !cause.getClass().getName().equals(KOTLIN_TIMEOUT))
                    || cause instanceof LostContextException) {
                return true;
            }
        }
        return Thread.currentThread().isInterrupted();
    }
}
