package dev.stampede.core;

import dev.stampede.StampedeException;
import dev.stampede.core.Pause.Kind;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Takes one {@link Job} through its pauses by blocking the caller's thread. See also {@link AsyncDriver}. */
sealed class Driver permits AsyncDriver {

    final Entries entries;
    final Job job;
    private long waited;

    Driver(Entries entries, Job job) {
        this.entries = entries;
        this.job = job;
    }

    /** Runs the whole job on this thread. */
    final void run() {
        try {
            for (Pause pause = job.start(); pause != null; pause = pause.then().get()) {
                block(pause);
            }
        } finally {
            finish();
        }
    }

    final void block(Pause pause) {
        if (pause.until().isDone()) {
            return;
        }
        if (pause.kind() != Kind.WAIT) {
            pause.until().join();
            return;
        }
        long since = startWaiting();
        try {
            pause.until().get(pause.nanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException e) {
            // The rest of the job looks at what it waited for.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StampedeException("Interrupted while waiting for a load of '" + entries.cache.name() + "'", e);
        } finally {
            stopWaiting(since);
        }
    }

    final long startWaiting() {
        entries.cache.counts().waiters.increment();
        return System.nanoTime();
    }

    final void stopWaiting(long since) {
        waited += System.nanoTime() - since;
        entries.cache.counts().waiters.decrement();
    }

    final void finish() {
        job.finish();
        if (waited > 0) {
            entries.cache.observer.waited(waited);
        }
    }
}
