package dev.stampede.core;

import dev.stampede.StampedeException;
import dev.stampede.core.Pause.Kind;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes one {@link Job} through its pauses: by blocking the caller's thread, or by resuming on a worker. */
final class Driver {

    private final Cache cache;
    private final Caller caller;
    private final Job job;
    private long waited;

    /** Completes when the caller of an asynchronous job has lost interest. */
    private final CompletableFuture<Void> cancelled = new CompletableFuture<>();

    Driver(Cache cache, Caller caller, Job job) {
        this.cache = cache;
        this.caller = caller;
        this.job = job;
    }

    /** Runs the whole job on this thread. */
    void run() {
        try {
            for (Pause pause = job.start(); pause != null; pause = pause.then().get()) {
                block(pause);
            }
        } finally {
            finish();
        }
    }

    /** Runs the job on this thread until it has to pause. The callback gets what stopped it early, or null. */
    void start(Consumer<@Nullable Throwable> done) {
        Transaction transaction = caller.transaction();
        // The method has to start on the thread that holds the transaction. That thread blocks on a database anyway.
        resume(job::start, transaction != null && transaction.threadBound, done);
    }

    /** Ends a wait, and a load that nobody else needs. */
    void cancel() {
        cancelled.complete(null);
    }

    private void block(Pause pause) {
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
            throw new StampedeException("Interrupted while waiting for a load of '" + cache.name() + "'", e);
        } finally {
            stopWaiting(since);
        }
    }

    private void resume(Supplier<@Nullable Pause> rest, boolean blockOnSteps, Consumer<@Nullable Throwable> done) {
        Throwable failure = null;
        try {
            for (Pause pause = rest.get(); pause != null; pause = pause.then().get()) {
                if (blockOnSteps && pause.kind() == Kind.STEP) {
                    block(pause);
                } else if (!pause.until().isDone()) {
                    suspend(pause, done);
                    return;
                }
            }
        } catch (Throwable t) {
            failure = t;
        }
        try {
            finish();
        } finally {
            done.accept(failure);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callbacks cannot fail.
    private void suspend(Pause pause, Consumer<@Nullable Throwable> done) {
        boolean waits = pause.kind() == Kind.WAIT;
        // Always by way of a worker: the thread that ends the pause is an event loop, or has another caller's context.
        Runnable rest = caller.carry(() -> resume(waits ? () -> unlessCancelled(pause) : pause.then(), false, done));
        CompletableFuture<?> over = pause.until();
        if (waits) {
            long since = startWaiting();
            over = CompletableFuture.anyOf(over, cancelled)
                    .completeOnTimeout(null, pause.nanos(), TimeUnit.NANOSECONDS)
                    .whenComplete((value, failure) -> stopWaiting(since));
        } else if (pause.kind() == Kind.LOAD && (caller.transaction() != null || !job.loadsForOthers())) {
            // A load cannot outlive its caller's transaction; its waiters take over.
            cancelled.thenRun(() -> pause.until().cancel(false));
        }
        over.whenComplete((value, failure) -> cache.engine.workers.execute(rest));
    }

    private @Nullable Pause unlessCancelled(Pause pause) {
        if (cancelled.isDone()) {
            throw new CancellationException();
        }
        return pause.then().get();
    }

    private long startWaiting() {
        cache.counts().waiters.increment();
        return System.nanoTime();
    }

    private void stopWaiting(long since) {
        waited += System.nanoTime() - since;
        cache.counts().waiters.decrement();
    }

    private void finish() {
        job.finish();
        if (waited > 0) {
            cache.observer.waited(waited);
        }
    }
}
