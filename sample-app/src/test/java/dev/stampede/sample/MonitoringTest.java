package dev.stampede.sample;

import static dev.stampede.sample.Dashboard.ALL;
import static dev.stampede.sample.Instance.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.stampede.CacheHandle;
import dev.stampede.Stampede;
import dev.stampede.StampedeTimeoutException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.transaction.support.TransactionTemplate;
import redis.embedded.RedisServer;

/** Holds the dashboard and the alert rules in the docs to what a real Prometheus scrapes from two instances. */
@Tag("tools")
class MonitoringTest {

    private static final Path RULES = Path.of("../docs/prometheus/alerts.yml");

    /** The key whose result has more tags than Stampede follows. */
    private static final long OVERTAGGED = -1;

    private Instance a;
    private Instance b;
    private Prometheus prometheus;

    @Test
    void promtoolAcceptsTheRulesAndTheirTests() throws Exception {
        promtool("check", "rules", "--lint-fatal", RULES.toString());
        promtool("test", "rules", RULES.resolveSibling("alerts-test.yml").toString());
    }

    @Test
    void everyPanelAndEveryRuleFollowsWhatHappens(@TempDir Path directory) throws Exception {
        int port = Machine.freePort();
        RedisServer redis = RedisServer.newRedisServer()
                .executableProvider(Machine.program("redis-server")::toFile)
                .bind("127.0.0.1")
                .port(port)
                .setting("save \"\"")
                .build();
        redis.start();
        // The application tag is optional, so only one instance has it.
        try (Instance first = start(port, "management.metrics.tags.application=shop");
                Instance second = start(port);
                Prometheus server = new Prometheus(directory, RULES, first, second)) {
            a = first;
            b = second;
            prometheus = server;
            CacheHandle<Long, Object> faulty = a.bean(Stampede.class)
                    .handle("faulty", Long.class, Object.class)
                    .timeout(Duration.ofSeconds(3))
                    .tags((id, value) -> id == OVERTAGGED ? tooManyTags() : List.of())
                    .build();
            await().ignoreException(UncheckedIOException.class)
                    .until(() -> prometheus.values("sum(stampede_redis_up)").equals(List.of(2.0)));
            await().until(() ->
                    !prometheus.query("stampede_entries{name='faulty'}").isEmpty());

            shop();
            // A scrape may time out on a busy machine, and leave a gap.
            await().untilAsserted(this::checkVariables);
            await().untilAsserted(this::checkSummary);
            assertThat(alerts()).isEmpty();

            forgetAnEviction();
            misbehave(faulty);
            List<String> expected = new ArrayList<>(List.of(
                    "StampedeTimeouts faulty",
                    "StampedeLoadsFailing faulty",
                    "StampedeLoadsSlow faulty",
                    "StampedeBypassed faulty",
                    "StampedeRedisErrors " + Prometheus.target(a),
                    "StampedeMismatches unevicted"));
            await().untilAsserted(() -> assertThat(alerts()).containsExactlyInAnyOrderElementsOf(expected));
            await().untilAsserted(this::checkEveryPanel);

            redis.stop();
            expected.set(4, "StampedeRedisDown " + Prometheus.target(a));
            expected.add("StampedeRedisDown " + Prometheus.target(b));
            await().untilAsserted(() -> assertThat(alerts()).containsExactlyInAnyOrderElementsOf(expected));
            await().until(() -> prometheus.values(ALL.query("Redis")).contains(0.0));
            assertThat(prometheus.rules()).hasSize(10);
        } finally {
            redis.stop();
        }
    }

    /** Ordinary traffic: a herd on a cold key, hits, an eviction, and a product that goes stale. */
    private void shop() throws Exception {
        FutureTask<?> herd = new FutureTask<>(() -> Instance.herd(20, "/products/1", a));
        a.withPoolExhausted(() -> {
            new Thread(herd).start();
            await().until(() -> prometheus.values("sum(stampede_waiters)").contains(19.0));
        });
        herd.get();
        a.send("PUT", "/products/7", "{\"name\":\"Shared\",\"price\":1}").ok();
        for (int round = 0; round < 10; round++) {
            Instance.herd(20, "/trending", a, b);
            Instance.herd(5, "/products/7", a, b);
        }
        await().until(() -> {
            a.get("/products/7").ok();
            return a.meter("stampede.calls?tag=result:stale") > 0;
        });
    }

    private void checkVariables() {
        assertThat(choices(ALL, "application")).contains("shop");
        assertThat(choices(ALL, "instance")).containsExactlyInAnyOrder(Prometheus.target(a), Prometheus.target(b));
        assertThat(choices(new Dashboard("shop", ".*", ".*"), "instance")).containsExactly(Prometheus.target(a));
        assertThat(choices(ALL, "name"))
                .containsExactlyInAnyOrder("faulty", "listings", "pages", "products", "trending");
        assertThat(choices(new Dashboard(".*", Prometheus.target(b), ".*"), "name"))
                .containsExactlyInAnyOrder("listings", "pages", "products", "trending");
    }

    /** Compares the top row with the instances' own counts. Prometheus extrapolates an increase a little. */
    private void checkSummary() {
        double calls = count("");
        double hits = count("?tag=result:hit");
        double saved = calls - count("?tag=result:miss") - count("?tag=result:bypass");
        assertThat(prometheus.value("sum(stampede_calls_total)")).isEqualTo(calls);
        assertThat(prometheus.value(ALL.query("Loads saved"))).isCloseTo(saved, withinPercentage(20));
        assertThat(prometheus.value(ALL.query("Share saved"))).isCloseTo(saved / calls, within(0.01));
        assertThat(prometheus.value(ALL.query("Hit ratio"))).isCloseTo(hits / calls, within(0.01));
        assertThat(prometheus.value(ALL.query("Joined waiters")))
                .isCloseTo(count("?tag=result:joined"), withinPercentage(20));
        assertThat(prometheus.value(ALL.query("Timeouts"))).isZero();
        assertThat(prometheus.value(ALL.query("Redis"))).isOne();
    }

    private void forgetAnEviction() {
        CacheHandle<Long, String> unevicted = a.bean(Stampede.class)
                .handle("unevicted", Long.class, String.class)
                .ttl(Duration.ofHours(1))
                .build();
        // An increase needs a sample from before it.
        await().until(() -> !prometheus
                .query("stampede_verifications_total{name='unevicted'}")
                .isEmpty());
        unevicted.get(1L, id -> "old");
        await().until(() -> unevicted.get(1L, id -> "new").equals("new"));
    }

    /** Gives each other rule but the one for an outage its cause. */
    private void misbehave(CacheHandle<Long, Object> faulty) {
        CompletableFuture<Object> slow =
                faulty.getAsync(1L, id -> new CompletableFuture<>().completeOnTimeout("late", 11, TimeUnit.SECONDS));
        assertThatThrownBy(() -> faulty.get(1L, id -> "own")).isInstanceOf(StampedeTimeoutException.class);
        // Inside a transaction that writes, each key of this batch is loaded for its caller alone.
        List<Long> ids = LongStream.range(2, 1_000).boxed().toList();
        a.bean(TransactionTemplate.class).executeWithoutResult(transaction -> faulty.getAll(ids, all -> Map.of()));
        assertThatThrownBy(() -> faulty.get(0L, id -> 1 / id)).isInstanceOf(ArithmeticException.class);
        try (RedisConnection connection = a.bean(RedisConnectionFactory.class).getConnection()) {
            connection.serverCommands().setConfig("maxmemory", "1");
            for (int id = 10; id < 100; id++) {
                a.get("/products/" + id).ok();
            }
            connection.serverCommands().setConfig("maxmemory", "0");
        }
        faulty.get(OVERTAGGED, id -> "wide");
        slow.join();
    }

    private static List<String> tooManyTags() {
        return LongStream.rangeClosed(0, 10_000).mapToObj(n -> "tag:" + n).toList();
    }

    private void checkEveryPanel() {
        ALL.panels().forEach((title, queries) -> {
            for (String query : queries) {
                // A gauge may be back at zero.
                String peak = "max_over_time((" + query + ")[5m:500ms])";
                assertThat(prometheus.values(peak))
                        .as("%s: %s", title, query)
                        .allMatch(value -> value >= 0 && Double.isFinite(value))
                        .anyMatch(value -> value > 0);
            }
        });
        assertThat(prometheus.values(ALL.query("Hit ratio by name"))).hasSize(4).allMatch(ratio -> ratio <= 1);
        assertThat(prometheus.query(ALL.query("Misses and bypasses by reason")))
                .map(series -> series.at("/metric/reason").asString())
                .contains("absent", "no-ttl", "transaction");
        assertThat(prometheus.values(ALL.panels().get("Memory and its limit").get(1)))
                .containsExactly((double) a.meter("stampede.memory.limit"), (double) b.meter("stampede.memory.limit"));
        Dashboard faulty = new Dashboard("shop", ".*", "faulty");
        assertThat(prometheus.value(faulty.query("Wait latency"))).isBetween(2.9, 11.0);
        assertThat(prometheus.value(faulty.panels().get("Load latency").get(1))).isBetween(10.0, 30.0);
        assertThat(prometheus.value(faulty.query("Hit ratio"))).isZero();
    }

    /** Returns each alert whose expression holds, with its name or instance. promtool tests the delays. */
    private List<String> alerts() {
        return prometheus.rules().stream()
                .peek(rule -> assertThat(rule.get("health").asString()).isEqualTo("ok"))
                .flatMap(rule -> prometheus.query(rule.get("query").asString()).stream()
                        .map(series -> series.get("metric"))
                        .map(labels -> rule.get("name").asString() + " "
                                + labels.get(labels.has("name") ? "name" : "instance")
                                        .asString()))
                .toList();
    }

    private Stream<String> choices(Dashboard dashboard, String variable) {
        return prometheus.query(dashboard.choices(variable)).stream()
                .map(series -> series.get("metric").path(variable).asString(""));
    }

    private double count(String tags) {
        return a.meter("stampede.calls" + tags) + b.meter("stampede.calls" + tags);
    }

    private static Instance start(int port, String... more) {
        Stream<String> properties = Stream.of(
                "spring.profiles.active=redis",
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + port,
                // On a busy machine a slow step would count as an outage.
                "stampede.redis.timeout=2s",
                // The instances have a database each, so their products differ.
                "stampede.caches.products.verify=0%",
                Instance.VERIFY + "100%",
                "stampede.caches.products.ttl=1s",
                "stampede.caches.products.jitter=0s",
                "stampede.caches.products.stale-while-revalidate=1m");
        return new Instance(Stream.concat(properties, Stream.of(more)).toArray(String[]::new));
    }

    private static void promtool(String... arguments) throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(List.of(Machine.program("promtool").toString()));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}
