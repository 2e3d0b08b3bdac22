package dev.stampede.core;

import dev.stampede.core.Pause.Kind;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes one {@link Job} through its pauses by resuming it on a worker after each. */
final class AsyncDriver extends Driver {

    /** A load that nobody has been waiting for is cancelled after this many timeouts. */
    private static final int ORPHAN_TIMEOUTS = 10;

    private final Caller caller;

    /** Completes when the caller has lost interest. */
    private final CompletableFuture<Void> cancelled = new CompletableFuture<>();

    private volatile boolean loadCancelled;

    AsyncDriver(Entries entries, Caller caller, Job job) {
        super(entries, job);
        this.caller = caller;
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
        // True once the pause has lasted too long. Calling its timer off takes a lock, so that is left to the worker.
        CompletableFuture<Boolean> overdue = new CompletableFuture<>();
        // Always by way of a worker: the thread that ends the pause is an event loop, or has another caller's context.
        Runnable rest = caller.carry(() -> {
            overdue.complete(false);
            resume(() -> unlessCancelled(pause), false, done);
        });
        CompletableFuture<?> over = pause.until();
        if (waits) {
            long since = startWaiting();
            overdue.completeOnTimeout(true, pause.nanos(), TimeUnit.NANOSECONDS);
            over = CompletableFuture.anyOf(over, cancelled, overdue)
                    .whenComplete((value, failure) -> stopWaiting(since));
        } else if (pause.kind() == Kind.LOAD) {
            (job.hasCaller() ? cancelled : Engine.DONE).thenRun(() -> orphan(pause.until(), overdue));
        }
        over.whenComplete((value, failure) -> entries.cache.engine.workers().execute(rest));
    }

    /** Cancels a load that has no caller: at once if nobody else needs it, and otherwise when it has plainly hung. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    private void orphan(CompletableFuture<?> load, CompletableFuture<Boolean> overdue) {
        // A load cannot outlive its caller's transaction; its waiters take over.
        boolean needed = caller.transaction() == null && job.loadsForOthers();
        long grace = needed ? ORPHAN_TIMEOUTS * TimeUnit.NANOSECONDS.toMillis(entries.timeout) : 0;
        overdue.thenAccept(yes -> {
            if (yes && !load.isDone()) {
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
}
