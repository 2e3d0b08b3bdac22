package dev.stampede.core.execution;

import dev.stampede.core.monitoring.Counts;
import dev.stampede.core.time.Scheduler;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Takes one {@link Job} through its waits without holding a thread: after each wait it resumes on a worker. */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks cannot fail.
public final class AsyncDriver extends Driver {

    private final UnaryOperator<Runnable> carryContext;
    private final Consumer<@Nullable Throwable> onEnd;

    /** Completes when the caller has lost interest, which ends its wait for others. */
    private final CompletableFuture<Boolean> cancelled = new CompletableFuture<>();

    /** Completes when nobody awaits the job any more, after which its load has only a grace period. */
    private final CompletableFuture<Boolean> orphaned = new CompletableFuture<>();

    private volatile boolean loadCancelled;

    /**
     * Creates a driver.
     *
     * @param carryContext wraps a task so that a worker runs it with the context that the current thread has
     * @param onEnd is given what stopped the job early, or null
     */
    public AsyncDriver(
            Job job,
            Scheduler scheduler,
            Counts counts,
            UnaryOperator<Runnable> carryContext,
            Consumer<@Nullable Throwable> onEnd) {
        super(job, scheduler, counts);
        this.carryContext = carryContext;
        this.onEnd = onEnd;
    }

    /**
     * Runs the job on this thread until it has to wait.
     *
     * @param staysOnThread whether this thread should sit out requests to the remote tier, so that the method starts here
     */
    public void start(boolean staysOnThread) {
        resume(null, staysOnThread);
    }

    /** Runs a job that nobody awaits on a worker. */
    public void startInBackground() {
        orphaned.complete(true);
        scheduler.execute(carryContext.apply(() -> start(false)));
    }

    /** Ends a wait for others, and a load that nobody else needs. */
    public void cancel() {
        cancelled.complete(true);
        orphaned.complete(true);
    }

    private void resume(@Nullable Suspension ended, boolean staysOnThread) {
        Throwable failure = null;
        try {
            // The job must not take its own cancellation for a failure that its waiters should share.
            if (ended != null && isCancelled(ended)) {
                throw new CancellationException();
            }
            for (Suspension next = job.advance(); next != null; next = job.advance()) {
                if (staysOnThread && next.kind() == Suspension.Kind.REQUEST) {
                    block(next);
                } else if (!next.until().isDone()) {
                    suspend(next);
                    return;
                }
            }
        } catch (Throwable t) {
            failure = t;
        }
        try {
            finish();
        } finally {
            onEnd.accept(failure);
        }
    }

    private boolean isCancelled(Suspension ended) {
        return ended.kind() == Suspension.Kind.WAIT
                ? cancelled.isDone()
                : loadCancelled && ended.until().isCancelled();
    }

    /** The job always resumes on a worker: the thread that ends a wait is an I/O thread, or has another's context. */
    private void suspend(Suspension suspension) {
        CompletableFuture<Boolean> resumed = new CompletableFuture<>();
        Runnable rest = carryContext.apply(() -> {
            resumed.complete(true);
            resume(suspension, false);
        });
        CompletableFuture<?> over = suspension.until();
        if (suspension.kind() == Suspension.Kind.WAIT) {
            long since = startWaiting();
            CompletableFuture<Boolean> timedOut = new CompletableFuture<>();
            schedule(suspension.nanos(), () -> timedOut.complete(true), resumed);
            // Without the copy, anyOf would search the callbacks of all waiters whenever one of them leaves.
            over = CompletableFuture.anyOf(over.copy(), cancelled, timedOut)
                    .whenComplete((value, failure) -> stopWaiting(since));
        } else if (suspension.kind() == Suspension.Kind.LOAD) {
            long grace = job.graceWithoutCaller();
            orphaned.thenRun(() -> cancelLoad(suspension.until(), grace, resumed));
        }
        over.whenComplete((value, failure) -> scheduler.execute(rest));
    }

    private void cancelLoad(CompletableFuture<?> load, long grace, CompletableFuture<?> resumed) {
        if (load.isDone()) {
            return;
        }
        if (grace == 0) {
            loadCancelled = true;
            load.cancel(false);
        } else {
            schedule(grace, () -> scheduler.execute(() -> cancelLoad(load, 0, resumed)), resumed);
        }
    }

    /** Calling a timer off takes a lock, so that is left to the worker that resumes the job. */
    private void schedule(long nanos, Runnable task, CompletableFuture<?> resumed) {
        resumed.thenRun(scheduler.schedule(nanos, task)::cancel);
    }
}
