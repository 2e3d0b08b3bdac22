package dev.stampede.core.time;

import java.util.concurrent.CompletableFuture;

/** Tells the time, and runs tasks now or later. Every wait, timeout and periodic task of Stampede goes through it. */
public interface Scheduler {

    /** A task that has been scheduled. */
    interface Timer {

        /** Keeps the task from starting, unless it has. This may take a lock, so an I/O thread should not call it. */
        void cancel();
    }

    /** Returns nanoseconds since an arbitrary origin, as {@link System#nanoTime} does. */
    long nanoTime();

    /** Runs a task on a worker, where it may block or run the application's code. */
    void execute(Runnable task);

    /** Runs a task after a delay. All such tasks share one thread, so none of them may block. */
    Timer schedule(long nanos, Runnable task);

    /** Returns a future that gives true when another completes, or false if that takes more than so long. */
    default CompletableFuture<Boolean> within(long nanos, CompletableFuture<?> future) {
        CompletableFuture<Boolean> inTime = future.handle((value, failure) -> true);
        if (!inTime.isDone()) {
            Timer timer = schedule(nanos, () -> inTime.complete(false));
            var unused = inTime.thenRun(() -> cancelWithoutBlocking(timer));
        }
        return inTime;
    }

    /** Cancels a timer from a thread that must not wait for a lock, such as an event loop. */
    default void cancelWithoutBlocking(Timer timer) {
        timer.cancel();
    }
}
