package dev.stampede.core.execution;

import dev.stampede.StampedeException;
import dev.stampede.core.monitoring.Counts;
import dev.stampede.core.time.Scheduler;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Takes one {@link Job} through its waits by blocking the caller's thread. See also {@link AsyncDriver}. */
public sealed class Driver permits AsyncDriver {

    final Job job;
    final Scheduler scheduler;

    private final Counts counts;
    private long waited;

    /** Creates a driver that reports the job's waits to the counts of its name. */
    public Driver(Job job, Scheduler scheduler, Counts counts) {
        this.job = job;
        this.scheduler = scheduler;
        this.counts = counts;
    }

    /** Runs the whole job on this thread. */
    public final void run() {
        try {
            for (Suspension next = job.advance(); next != null; next = job.advance()) {
                block(next);
            }
        } finally {
            finish();
        }
    }

    final void block(Suspension suspension) {
        if (suspension.until().isDone()) {
            return;
        }
        if (suspension.kind() != Suspension.Kind.WAIT) {
            suspension.until().join();
            return;
        }
        long since = startWaiting();
        try {
            suspension.until().get(suspension.nanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException e) {
            // The job itself looks at what it waited for.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StampedeException("Interrupted while waiting for a load of '" + counts.name() + "'", e);
        } finally {
            stopWaiting(since);
        }
    }

    final long startWaiting() {
        counts.countWaiters(1);
        return scheduler.nanoTime();
    }

    final void stopWaiting(long since) {
        waited += scheduler.nanoTime() - since;
        counts.countWaiters(-1);
    }

    final void finish() {
        job.finish();
        if (waited > 0) {
            counts.observer().waited(waited);
        }
    }
}
