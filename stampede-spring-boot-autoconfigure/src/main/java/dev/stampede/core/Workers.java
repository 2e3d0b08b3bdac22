package dev.stampede.core;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** The threads that resume asynchronous calls and run background refreshes. None exists until it is needed. */
public final class Workers {

    /** Less than {@link #MOST_REFRESHES}, so that one name whose loads hang does not stop the others' refreshes. */
    static final int MOST_REFRESHES_OF_A_NAME = 32;

    private static final int MOST_REFRESHES = 128;
    private static final int MOST_THREADS = 256;
    private static final Executor AFTER_A_STALL =
            CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS, Runnable::run);
    private static final Duration DRAIN = Duration.ofSeconds(5);

    private final ThreadPoolExecutor pool;

    /** Tasks may block in users' code, so one waits here only when the pool can grow no further. */
    private final BlockingQueue<Runnable> backlog = new LinkedBlockingQueue<>();

    private final Semaphore refreshes = new Semaphore(MOST_REFRESHES);
    private final AtomicBoolean watching = new AtomicBoolean();
    private volatile boolean draining;

    /** Creates the workers. Virtual threads are not pooled. */
    public Workers(ThreadFactory threads, boolean virtual) {
        int most = virtual ? Integer.MAX_VALUE : MOST_THREADS;
        // This queue wakes the thread that was busy last, so that the spare ones of a burst stay idle and end.
        pool = new ThreadPoolExecutor(0, most, virtual ? 0 : 10, TimeUnit.SECONDS, new SynchronousQueue<>(), threads);
    }

    /** Runs a task on another thread, even after {@link #close}: some caller is waiting for it. */
    public void execute(Runnable task) {
        try {
            pool.execute(() -> runWithBacklog(task));
        } catch (RejectedExecutionException fullOrClosed) {
            if (pool.isShutdown()) {
                ForkJoinPool.commonPool().execute(task);
            } else {
                backlog.add(task);
                watch();
            }
        }
    }

    /** Takes one of the places for a background refresh, if one is free. */
    boolean startRefresh(Cache cache) {
        if (draining || !cache.refreshes.tryAcquire()) {
            return false;
        }
        if (refreshes.tryAcquire()) {
            return true;
        }
        cache.refreshes.release();
        return false;
    }

    void endRefresh(Cache cache) {
        cache.refreshes.release();
        refreshes.release();
    }

    /** Starts no more refreshes, and waits a few seconds for those that are running. */
    void drain() throws InterruptedException {
        draining = true;
        if (refreshes.tryAcquire(MOST_REFRESHES, DRAIN.toMillis(), TimeUnit.MILLISECONDS)) {
            refreshes.release(MOST_REFRESHES);
        }
    }

    void resume() {
        draining = false;
    }

    /** Interrupts what is still running. */
    void close() throws InterruptedException {
        draining = true;
        pool.shutdownNow();
        for (Runnable task; (task = backlog.poll()) != null; ) {
            execute(task);
        }
        pool.awaitTermination(1, TimeUnit.SECONDS);
    }

    private void runWithBacklog(Runnable task) {
        for (Runnable next = task; next != null; next = pool.isShutdown() ? null : backlog.poll()) {
            next.run();
            // As the pool does between tasks: one caller's interrupt is not the next one's.
            Thread.interrupted();
        }
    }

    private void startThread(Runnable task) {
        pool.getThreadFactory().newThread(task).start();
    }

    /** Every worker may be blocked in a callback that waits for a task in the backlog. If that stalls, it gets threads. */
    private void watch() {
        if (!watching.compareAndSet(false, true)) {
            return;
        }
        Runnable first = backlog.peek();
        AFTER_A_STALL.execute(() -> {
            try {
                List<Runnable> stalled = new ArrayList<>();
                backlog.drainTo(stalled, backlog.peek() == first ? MOST_THREADS : 0);
                stalled.forEach(pool.isShutdown() ? this::execute : this::startThread);
            } finally {
                watching.set(false);
            }
            if (!backlog.isEmpty()) {
                watch();
            }
        });
    }
}
