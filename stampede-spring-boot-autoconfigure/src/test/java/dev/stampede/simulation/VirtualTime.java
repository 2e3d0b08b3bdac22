package dev.stampede.simulation;

import dev.stampede.TimeSource;
import dev.stampede.core.time.Scheduler;
import io.micrometer.core.instrument.Timer;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;

/** A scheduler whose clock jumps from one task to the next, all on one thread and in an order that a seed fixes. */
final class VirtualTime implements Scheduler, TimeSource {

    private record Task(long time, long number, Runnable work) {}

    static final long MILLISECOND = 1_000_000;
    static final long SECOND = 1000 * MILLISECOND;

    private final Queue<Task> tasks =
            new PriorityQueue<>(Comparator.comparingLong(Task::time).thenComparingLong(Task::number));
    private final Random random;
    private long now = 1000 * SECOND;
    private long scheduled;

    VirtualTime(Random random) {
        this.random = random;
    }

    @Override
    public long nanoTime() {
        return now;
    }

    /** A worker takes up to two milliseconds to start, so that anything can happen meanwhile. */
    @Override
    public void execute(Runnable task) {
        schedule(random.nextLong(2 * MILLISECOND), task);
    }

    @Override
    public Timer schedule(long nanos, Runnable work) {
        Task task = new Task(now + Math.max(0, nanos), scheduled++, work);
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    void runFor(long nanos) {
        long end = now + nanos;
        while (!tasks.isEmpty() && tasks.peek().time <= end) {
            Task next = tasks.remove();
            now = Math.max(now + 1, next.time);
            next.work.run();
        }
        now = Math.max(now, end);
    }
}
