package dev.stampede.metrics;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.StampedeTimeoutException;
import dev.stampede.core.Engine;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MetersTest {

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final App.Builder application = App.with(Measured.class).bean("registry", registry);

    @Test
    void everySeriesExistsBeforeTheFirstCall() {
        try (App app = application.start()) {
            app.stampede().handle("added", Long.class, String.class).build();

            assertThat(registry.getMeters()).hasSize(4 * 20 + 3);
            for (String name : List.of("products", "added")) {
                assertThat(series(name))
                        .containsExactlyInAnyOrder(
                                "COUNTER stampede.calls result=hit tier=local",
                                "COUNTER stampede.calls result=hit tier=redis",
                                "COUNTER stampede.calls result=joined tier=local",
                                "COUNTER stampede.calls result=joined tier=redis",
                                "COUNTER stampede.calls result=stale tier=local",
                                "COUNTER stampede.calls result=stale tier=redis",
                                "COUNTER stampede.calls result=miss tier=none",
                                "COUNTER stampede.calls result=bypass tier=none",
                                "TIMER stampede.loads outcome=success",
                                "TIMER stampede.loads outcome=failure",
                                "TIMER stampede.loads outcome=cancelled",
                                "TIMER stampede.waits",
                                "COUNTER stampede.evictions",
                                "COUNTER stampede.timeouts",
                                "COUNTER stampede.verifications result=match",
                                "COUNTER stampede.verifications result=mismatch",
                                "GAUGE stampede.flights",
                                "GAUGE stampede.waiters",
                                "GAUGE stampede.entries",
                                "GAUGE stampede.memory");
            }
            assertThat(registry.scrape().lines().filter(line -> line.contains("waits_seconds_bucket{name=\"added\"")))
                    .map(line -> line.replaceAll(".*le=\"(.*)\".*", "$1"))
                    .containsExactly(
                            "0.001", "0.005", "0.025", "0.1", "0.25", "0.5", "1.0", "2.5", "10.0", "30.0", "+Inf");
        }
    }

    @Test
    void aHerdShowsAsOneLoadAndItsWaiters() {
        try (App app = application.start()) {
            Measured measured = app.bean(Measured.class);
            CompletableFuture<String> row = new CompletableFuture<>();
            List<CompletableFuture<String>> herd = Calls.herd(20, i -> measured.run(1, row::join));
            app.awaitWaiters("measured.run", 19);
            assertThat(gauge("stampede.waiters")).isEqualTo(19);
            assertThat(gauge("stampede.flights")).isOne();

            row.complete("value");
            Calls.results(herd);
            measured.run(1, row::join);

            assertThat(Stream.of("miss", "joined", "hit", "stale", "bypass").map(this::calls))
                    .containsExactly(1.0, 19.0, 1.0, 0.0, 0.0);
            assertThat(loads("measured.run", "success").count()).isOne();
            Timer waits =
                    registry.get("stampede.waits").tag("name", "measured.run").timer();
            assertThat(waits.count()).isEqualTo(19);
            assertThat(waits.totalTime(TimeUnit.NANOSECONDS)).isPositive();
            assertThat(gauge("stampede.waiters") + gauge("stampede.flights")).isZero();
            assertThat(gauge("stampede.entries")).isOne();
            eventually(() -> assertThat(gauge("stampede.memory")).isPositive());

            app.stampede().evict("measured.run", 1);
            assertThat(counter("stampede.evictions")).isOne();
            assertThat(gauge("stampede.entries")).as("a scrape sweeps nothing").isOne();
            app.bean(Engine.class).sweep();
            assertThat(gauge("stampede.entries")).isZero();
        }
    }

    @Test
    void aWaitThatRunsOutIsCountedAndTimed() {
        try (App app = application.properties("stampede.defaults.timeout=1s").start()) {
            Measured measured = app.bean(Measured.class);
            CompletableFuture<String> row = new CompletableFuture<>();
            CompletableFuture<String> leader = measured.later(1, () -> row);

            assertThatThrownBy(measured.later(1, () -> CompletableFuture.completedFuture("own"))::join)
                    .hasCauseInstanceOf(StampedeTimeoutException.class);
            row.complete("value");
            leader.join();

            assertThat(registry.get("stampede.timeouts")
                            .tag("name", "later")
                            .functionCounter()
                            .count())
                    .isOne();
            assertThat(registry.get("stampede.waits")
                            .tag("name", "later")
                            .timer()
                            .count())
                    .isOne();
        }
    }

    @Test
    void anAsynchronousLoadIsTimedWhenItsFutureEnds() {
        try (App app = application.start()) {
            CompletableFuture<String> row = new CompletableFuture<>();
            CompletableFuture<String> call = app.bean(Measured.class).later(1, () -> row);
            assertThat(outcomes()).containsExactly(0L, 0L, 0L);

            row.completeExceptionally(new IllegalStateException());
            assertThatThrownBy(call::join).hasCauseInstanceOf(IllegalStateException.class);
            assertThat(outcomes()).containsExactly(0L, 1L, 0L);

            CompletableFuture<String> cancelled = new CompletableFuture<>();
            call = app.bean(Measured.class).later(1, () -> cancelled);
            cancelled.cancel(false);
            assertThatThrownBy(call::join);
            assertThat(outcomes()).containsExactly(0L, 1L, 1L);
        }
    }

    @Test
    @UsesRedis
    void redisHasSeriesOnlyWhereItIsEnabled() {
        try (RedisServer redis = RedisServer.start();
                App app = application.redis(redis).start()) {
            eventually(() -> assertThat(registry.scrape()).contains("\nstampede_redis_up 1.0\n"));
            assertThat(registry.scrape()).contains("\nstampede_redis_errors_total ");

            redis.kill();

            eventually(() -> {
                app.stampede().evictAll("products");
                assertThat(registry.get("stampede.redis.up").gauge().value()).isZero();
                assertThat(registry.get("stampede.redis.errors")
                                .functionCounter()
                                .count())
                        .isPositive();
            });
        }
    }

    private Stream<String> series(String name) {
        return registry.getMeters().stream()
                .map(meter -> meter.getId())
                .filter(id -> name.equals(id.getTag("name")))
                .map(id -> id.getTags().stream()
                        .filter(tag -> !tag.getKey().equals("name"))
                        .map(tag -> " " + tag.getKey() + "=" + tag.getValue())
                        .reduce(id.getType() + " " + id.getName(), String::concat));
    }

    private Stream<Long> outcomes() {
        return Stream.of("success", "failure", "cancelled")
                .map(outcome -> loads("later", outcome).count());
    }

    private Timer loads(String name, String outcome) {
        return registry.get("stampede.loads")
                .tags("name", name, "outcome", outcome)
                .timer();
    }

    private double calls(String result) {
        return registry.get("stampede.calls").tags("name", "measured.run", "result", result).functionCounters().stream()
                .mapToDouble(counter -> counter.count())
                .sum();
    }

    private double counter(String meter) {
        return registry.get(meter).tag("name", "measured.run").functionCounter().count();
    }

    private double gauge(String meter) {
        return registry.get(meter).tag("name", "measured.run").gauge().value();
    }
}
