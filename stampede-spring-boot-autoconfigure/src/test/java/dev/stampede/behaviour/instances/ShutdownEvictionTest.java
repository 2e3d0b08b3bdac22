package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.instances.Instance.Prices;
import dev.stampede.testing.App;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.UsesRedis;
import dev.stampede.testing.Warnings;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Evictions that are made while an instance shuts down. */
@UsesRedis
class ShutdownEvictionTest {

    /** Stops after every other lifecycle bean, and so just before the beans are destroyed. */
    static final class LastToStop implements SmartLifecycle {
        final CompletableFuture<Void> stopped = new CompletableFuture<>();

        @Override
        public void start() {}

        @Override
        public void stop() {
            stopped.complete(null);
        }

        @Override
        public boolean isRunning() {
            return !stopped.isDone();
        }

        @Override
        public int getPhase() {
            return Integer.MIN_VALUE;
        }
    }

    /** Has the executor created before any bean of Stampede's, so that Spring would destroy it after them. */
    record Jobs(Executor applicationTaskExecutor) {}

    /** Writes what it has buffered when it is destroyed. */
    record Buffer(Prices prices) implements DisposableBean {

        @Override
        public void destroy() {
            prices.change("a", 11);
        }
    }

    @AutoClose
    private final Deployment deployment = new Deployment();

    @AutoClose
    private final Warnings warnings = new Warnings();

    @Test
    void anEvictionByATaskThatTheExecutorFinishesReachesTheOthers() {
        Instance b = deployment.start();
        b.store("a");
        LastToStop last = new LastToStop();
        try (App a = App.with(Jobs.class, Prices.class)
                .bean("database", deployment.database)
                .bean("last", last)
                .autoConfigure(TaskExecutionAutoConfiguration.class)
                .properties(
                        "stampede.redis.timeout=30s",
                        "spring.task.execution.shutdown.await-termination=true",
                        "spring.task.execution.shutdown.await-termination-period=1m")
                .redis(deployment.redis)
                .start()) {
            new Instance(a).awaitRedis(true);
            Prices prices = a.bean(Prices.class);
            ThreadPoolTaskExecutor executor = a.bean(ThreadPoolTaskExecutor.class);
            executor.execute(() -> {
                last.stopped.join();
                App.eventually(() -> assertThat(executor.getThreadPoolExecutor().isShutdown())
                        .isTrue());
                prices.change("a", 11);
            });
        }

        b.awaitPrice("a", 11);
        assertThat(warnings.about("")).isEmpty();
    }

    @Test
    void anEvictionByABeanThatIsBeingDestroyedReachesTheOthers() {
        Instance b = deployment.start();
        b.store("a");
        deployment.application().customize(context -> context.registerBean("buffer", Buffer.class));

        deployment.start().app().close();

        b.awaitPrice("a", 11);
    }

    @Test
    void aStopThatHasToDropEvictionsSaysSo() {
        FaultProxy proxy = deployment.proxy();
        Instance a = deployment.start(proxy);
        proxy.cut();
        a.awaitRedis(false);
        a.prices().change("a", 11);
        a.prices().change("b", 11);

        a.app().close();

        assertThat(warnings.about("2 evictions")).hasSize(1);
    }

    @Test
    void anEvictionAfterTheShutdownSaysOnceThatItIsLost() {
        Instance a = deployment.start();
        Prices prices = a.prices();
        a.app().close();

        prices.change("a", 11);
        prices.change("b", 11);

        assertThat(warnings.about("has stopped")).hasSize(1);
    }
}
