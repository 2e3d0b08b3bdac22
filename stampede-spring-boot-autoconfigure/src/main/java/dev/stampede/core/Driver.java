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

    /** A load that nobody has been waiting for is cancelled after this many timeouts. */
    private static final int ORPHAN_TIMEOUTS = 10;

    private final Entries entries;
    private final Caller caller;
    private final Job job;
    private long waited;
    private volatile boolean loadCancelled;

    /** Completes when the caller of an asynchronous job has lost interest. */
    private final CompletableFuture<Void> cancelled = new CompletableFuture<>();

    Driver(Entries entries, Caller caller, Job job) {
        this.entries = entries;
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
            throw new StampedeException("Interrupted while waiting for a load of '" + entries.cache.name() + "'", e);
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
        Runnable rest = caller.carry(() -> resume(() -> unlessCancelled(pause), false, done));
        CompletableFuture<?> over = pause.until();
        if (waits) {
            long since = startWaiting();
            over = CompletableFuture.anyOf(over, cancelled)
                    .completeOnTimeout(null, pause.nanos(), TimeUnit.NANOSECONDS)
                    .whenComplete((value, failure) -> stopWaiting(since));
        } else if (pause.kind() == Kind.LOAD) {
            (job.hasCaller() ? cancelled : Engine.DONE).thenRun(() -> orphan(pause.until()));
        }
        over.whenComplete((value, failure) -> entries.cache.engine.workers.execute(rest));
    }

    /** Cancels a load that has no caller: at once if nobody else needs it, and otherwise when it has plainly hung. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    private void orphan(CompletableFuture<?> load) {
        // A load cannot outlive its caller's transaction; its waiters take over.
        boolean needed = caller.transaction() == null && job.loadsForOthers();
        long grace = needed ? ORPHAN_TIMEOUTS * TimeUnit.NANOSECONDS.toMillis(entries.timeout) : 0;
        CompletableFuture<Boolean> overdue = load.handle((value, failure) -> false);
        overdue.thenAccept(yes -> {
            if (yes) {
                loadCancelled = true;
                load.cancel(false);
            }
        });
        if (grace == 0) {
            overdue.complete(true);
        } else {
            overdue.completeOnTimeout(true, grace, TimeUnit.MILLISECONDS);
        }
    }

    /** Ends the job rather than let it take its own cancellation for a failure that its waiters should share. */
    private @Nullable Pause unlessCancelled(Pause pause) {
        if (pause.kind() == Kind.WAIT
                ? cancelled.isDone()
                : loadCancelled && pause.until().isCancelled()) {
            throw new CancellationException();
        }
        return pause.then().get();
    }

    private long startWaiting() {
        entries.cache.counts().waiters.increment();
        return System.nanoTime();
    }

    private void stopWaiting(long since) {
        waited += System.nanoTime() - since;
        entries.cache.counts().waiters.decrement();
    }

    private void finish() {
        job.finish();
        if (waited > 0) {
            entries.cache.observer.waited(waited);
        }
    }
}
