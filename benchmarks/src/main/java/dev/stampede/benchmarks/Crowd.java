package dev.stampede.benchmarks;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Threads that start together. A failure on any of them is thrown to the caller. */
final class Crowd {

    static final ExecutorService THREADS = Executors.newCachedThreadPool();

    record Tally(long calls, long nanos) {

        double rate() {
            return calls * 1e9 / nanos;
        }
    }

    private Crowd() {}

    /** Runs the task once on each thread, given that thread's number, and returns the nanoseconds that all took. */
    static long run(int threads, IntConsumer task) {
        return run(threads, task, () -> {});
    }

    /** Repeats the call on each thread for so long. */
    static Tally repeat(int threads, int millis, Runnable call) {
        AtomicBoolean over = new AtomicBoolean();
        LongAdder calls = new LongAdder();
        IntConsumer loop = thread -> {
            long made = 0;
            do {
                call.run();
                made++;
            } while (!over.get());
            calls.add(made);
        };
        long nanos = run(threads, loop, () -> {
            sleep(millis);
            over.set(true);
        });
        return new Tally(calls.sum(), nanos);
    }

    static void sleep(long millis) {
        sleepUntil(System.nanoTime() + millis * 1_000_000);
    }

    static void sleepUntil(long nanoTime) {
        for (long left; (left = nanoTime - System.nanoTime()) > 0; ) {
            LockSupport.parkNanos(left);
        }
    }

    private static long run(int threads, IntConsumer task, Runnable meanwhile) {
        long[] start = new long[1];
        Phaser gate = new Phaser(threads + 1) {
            @Override
            protected boolean onAdvance(int phase, int parties) {
                start[0] = System.nanoTime();
                return false;
            }
        };
        List<CompletableFuture<Void>> running = IntStream.range(0, threads)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> {
                            gate.arriveAndAwaitAdvance();
                            task.accept(thread);
                        },
                        THREADS))
                .toList();
        gate.arriveAndAwaitAdvance();
        meanwhile.run();
        CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new)).join();
        return System.nanoTime() - start[0];
    }
}
