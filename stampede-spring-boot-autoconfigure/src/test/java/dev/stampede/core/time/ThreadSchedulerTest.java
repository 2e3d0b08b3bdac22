package dev.stampede.core.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ThreadSchedulerTest {

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final ThreadScheduler workers = new ThreadScheduler(
            task -> {
                Thread thread = new Thread(task);
                threads.add(thread);
                return thread;
            },
            false);

    @AfterEach
    void close() throws InterruptedException {
        workers.close();
    }

    /** A thread ends only after ten idle seconds, which it never has if all take turns. */
    @Test
    void aTrickleOfTasksAfterABurstLeavesTheSpareThreadsIdle() {
        Phaser together = new Phaser(20);
        Stream.generate(() -> run(together::arriveAndAwaitAdvance))
                .limit(20)
                .toList()
                .forEach(this::awaitIdle);

        Set<Thread> used = new HashSet<>();
        for (int i = 0; i < 20; i++) {
            used.add(awaitIdle(run(() -> {})));
        }

        assertThat(used).hasSize(1);
    }

    @Test
    void aCloseLeavesNoThreadAndStillRunsTheBacklog() throws InterruptedException {
        CountDownLatch end = new CountDownLatch(1);
        List<CompletableFuture<Thread>> tasks = Stream.generate(() -> run(() -> {
                    try {
                        end.await();
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                }))
                .limit(258)
                .toList();

        workers.close();

        try {
            App.eventually(() -> assertThat(threads).noneMatch(Thread::isAlive));
        } finally {
            end.countDown();
        }
        assertThat(tasks).allSatisfy(task -> assertThat(task).succeedsWithin(Duration.ofSeconds(20)));
    }

    private CompletableFuture<Thread> run(Runnable task) {
        CompletableFuture<Thread> ran = new CompletableFuture<>();
        workers.execute(() -> {
            task.run();
            ran.complete(Thread.currentThread());
        });
        return ran;
    }

    private Thread awaitIdle(CompletableFuture<Thread> ran) {
        App.eventually(() -> assertThat(ran.join().getState()).isEqualTo(Thread.State.TIMED_WAITING));
        return ran.join();
    }
}
