package dev.stampede.core;

import java.time.Duration;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads that resume asynchronous calls and run background refreshes. None exists until it is needed. */
public final class Workers {

    private static final int MOST_THREADS = 256;
    private static final int MOST_REFRESHES = 32;
    private static final Duration DRAIN = Duration.ofSeconds(5);

    private final ThreadPoolExecutor pool;
    private final Semaphore refreshes = new Semaphore(MOST_REFRESHES);
    private volatile boolean draining;

    /** Creates the workers. Virtual threads are not pooled. */
    public Workers(ThreadFactory threads, boolean virtual) {
        // Tasks may block in users' code, so a task is queued only when the pool can grow no further.
        LinkedTransferQueue<Runnable> queue = new LinkedTransferQueue<>() {
            @Override
            public boolean offer(Runnable task) {
                return tryTransfer(task);
            }
        };
        int most = virtual ? Integer.MAX_VALUE : MOST_THREADS;
        pool = new ThreadPoolExecutor(0, most, virtual ? 0 : 10, TimeUnit.SECONDS, queue, threads, (task, full) -> {
            if (full.isShutdown()) {
                ForkJoinPool.commonPool().execute(task);
            } else {
                queue.put(task);
            }
        });
    }

    /** Runs a task on another thread, even after {@link #close}: some caller is waiting for it. */
    public void execute(Runnable task) {
        pool.execute(task);
    }

    /** Takes one of the places for a background refresh, if one is free. */
    boolean startRefresh() {
        return !draining && refreshes.tryAcquire();
    }

    void endRefresh() {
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
        pool.shutdownNow().forEach(this::execute);
        pool.awaitTermination(1, TimeUnit.SECONDS);
    }
}
