package dev.stampede.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkerPoolTest {

    private final Workers workers = new Workers(Thread::new, false);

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
