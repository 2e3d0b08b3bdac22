package dev.stampede.core.time;

import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** The scheduler on real time: a pool of workers and one thread for timers. No thread exists until it is needed. */
public final class ThreadScheduler implements Scheduler {

    private static final int MOST_THREADS = 256;
    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int IDLE_SECONDS = 10;

    private final ScheduledThreadPoolExecutor timers;
    private final ThreadPoolExecutor pool;

    /** Tasks may block in users' code, so one waits here only when the pool can grow no further. */
    private final BlockingQueue<Runnable> backlog = new LinkedBlockingQueue<>();

    private final AtomicBoolean watching = new AtomicBoolean();

    /** Creates the scheduler. Virtual threads are not pooled. */
    public ThreadScheduler(ThreadFactory threads, boolean virtual) {
        timers = new ScheduledThreadPoolExecutor(1, task -> {
            Thread thread = new Thread(null, task, "stampede-timer", 0, false);
            thread.setDaemon(true);
            return thread;
        });
        timers.setRemoveOnCancelPolicy(true);
        timers.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        timers.allowCoreThreadTimeOut(true);
        int most = virtual ? Integer.MAX_VALUE : MOST_THREADS;
        // This queue wakes the thread that was busy last, so that the spare ones of a burst stay idle and end.
        pool = new ThreadPoolExecutor(
                0, most, virtual ? 0 : IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), threads);
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    /** Runs a task later. That works after {@link #close} too, so that a caller's wait still times out. */
    @Override
    public Timer schedule(long nanos, Runnable task) {
        ScheduledFuture<?> scheduled = timers.schedule(task, nanos, TimeUnit.NANOSECONDS);
        return () -> scheduled.cancel(false);
    }

    @Override
    public void cancelWithoutBlocking(Timer timer) {
        execute(timer::cancel);
    }

    /** Runs a task on another thread, even after {@link #close}: some caller is waiting for it. */
    @Override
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

    /** Interrupts the workers that are still running. The timers' thread ends once no timer is left. */
    public void close() throws InterruptedException {
        timers.setKeepAliveTime(STALL_NANOS, TimeUnit.NANOSECONDS);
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
        schedule(STALL_NANOS, () -> {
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
