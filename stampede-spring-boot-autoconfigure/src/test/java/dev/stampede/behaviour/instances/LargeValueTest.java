package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.TwoInstances;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A caller does not wait while its large result is turned into bytes. */
@UsesRedis
class LargeValueTest {

    private static volatile CompletableFuture<Void> encoding;
    private static volatile CompletableFuture<Error> mayGoOn;

    private final AtomicInteger loads = new AtomicInteger();

    @AutoClose
    private final TwoInstances instances =
            TwoInstances.onRedis(App.with(Reports.class).bean("loads", loads).properties("stampede.redis.timeout=10s"));

    /** The first value of a class is read back after it has been encoded, which runs this constructor. */
    public record Report(int load, String text) {
        public Report {
            if (Thread.currentThread().getName().startsWith("stampede-worker")) {
                encoding.complete(null);
                Error failure = mayGoOn.join();
                if (failure != null) {
                    throw failure;
                }
            }
        }
    }

    public static class Reports {
        private final AtomicInteger loads;

        public Reports(AtomicInteger loads) {
            this.loads = loads;
        }

        @Coalesced(name = "reports", ttl = "1h")
        public Report report(long id) {
            return new Report(loads.incrementAndGet(), "x".repeat(500_000));
        }
    }

    @BeforeEach
    void loadWhileTheEncodingIsHeld() {
        encoding = new CompletableFuture<>();
        mayGoOn = new CompletableFuture<>();

        assertThat(loadSeenBy(instances.a())).isOne();
        assertThat(encoding).succeedsWithin(Duration.ofSeconds(20));
    }

    @AfterEach
    void letTheEncodingGoOn() {
        mayGoOn.complete(null);
    }

    @Test
    void anotherInstanceGetsTheValueOnceItIsStored() {
        assertThat(loadSeenBy(instances.a())).isOne();

        mayGoOn.complete(null);

        assertThat(loadSeenBy(instances.b())).isOne();
    }

    @Test
    void anEvictionThatOvertakesTheBytesWins() {
        instances.a().stampede().evict("reports", 1L);

        mayGoOn.complete(null);
        instances.a().awaitIdle();

        assertThat(loadSeenBy(instances.b())).isEqualTo(2);
    }

    @Test
    void aFailureOfTheWorkerFreesTheLease() {
        mayGoOn.complete(new OutOfMemoryError());
        instances.a().awaitIdle();

        assertThat(loadSeenBy(instances.b())).isEqualTo(2);
    }

    private static int loadSeenBy(App instance) {
        return instance.bean(Reports.class).report(1).load();
    }
}
