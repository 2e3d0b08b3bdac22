package dev.stampede.metrics;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.KeyScope;
import dev.stampede.Stampede;
import dev.stampede.StampedeTimeoutException;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Takes a secret argument down each path that reports something, and after each looks for it everywhere. */
@ExtendWith(OutputCaptureExtension.class)
@UsesRedis
class PrivacyTest {

    private static final String SECRET = "hunter2";

    @Import(Vault.class)
    static class Beans {

        @Bean
        FakeTime time() {
            return new FakeTime();
        }

        @Bean
        KeyScope tenant() {
            return () -> "tenant-" + SECRET;
        }
    }

    static class Vault {

        @Coalesced(name = "many", ttl = "0s")
        public int many(String id) {
            return id.length();
        }

        @Coalesced(name = "stored", key = "#id", ttl = "1m", staleWhileRevalidate = "1h")
        public Object stored(String id, Supplier<Object> load) {
            return load.get();
        }

        @Coalesced(name = "slow", key = "#id", timeout = "1s")
        public CompletableFuture<String> slow(String id, Supplier<CompletableFuture<String>> load) {
            return load.get();
        }

        @Coalesced(name = "indexed", key = "#id[99]")
        public String indexed(String id) {
            return id;
        }

        @Coalesced(name = "converted", key = "T(java.lang.Math).sqrt(#id)")
        public String converted(Object id) {
            return "";
        }

        @Coalesced(name = "whole", ttl = "1m")
        public String whole(Object id) {
            return "";
        }

        @Coalesced(name = "numbered", ttl = "1m", scoped = false)
        public String numbered(long id) {
            return "";
        }

        @Coalesced(name = "batch", ttl = "1m")
        public List<Row> batch(@Each(resultKey = "id") List<String> ids) {
            return List.of(new Row(ids.get(0), 1), new Row(ids.get(0), 2));
        }

        @Coalesced(name = "tagged", key = "#id", ttl = "1m", tags = "#tags")
        public String tagged(int id, Object tags) {
            return "";
        }

        @CoalescedEvict(tags = "T(java.lang.Long).parseLong(#tag)")
        public void writeTagged(String tag) {}

        @CoalescedEvict(name = "numbered", key = "T(java.lang.Long).parseLong(#id)")
        public void write(String id) {}
    }

    record Row(String id, int version) {}

    private static RedisServer redis;
    private static Server server;
    private static Vault vault;

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        server = Server.start(
                Beans.class,
                "logging.level.dev.stampede=trace",
                "management.endpoint.stampede.access=unrestricted",
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + redis.port(),
                "stampede.redis.enabled=true",
                "stampede.redis.timeout=10s",
                "stampede.redis.recheck=1d",
                "stampede.redis.max-value-size=4KB",
                "stampede.caches.stored.max-memory=1MB");
        vault = server.bean(Vault.class);
        eventually(() -> assertThat(server.json("stampede").at("/redis/state").asString())
                .isEqualTo("up"));
    }

    @AfterAll
    static void stop() {
        server.close();
        redis.close();
    }

    @AfterEach
    void theSecretShowsNowhere(CapturedOutput log) {
        assertThat(log.getAll()).doesNotContain(SECRET);
        assertThat(server.send("GET", "stampede").body()).contains("stored").doesNotContain(SECRET);
        assertThat(server.send("GET", "prometheus").body())
                .contains("stampede_calls_total")
                .doesNotContain(SECRET);
        assertThat(redis.strings("KEYS", "*")).noneMatch(key -> key.contains(SECRET));
    }

    @Test
    void aHundredThousandKeysAddNoSeries() {
        // The first miss adds the series of its reason.
        vault.many(SECRET + 0);
        List<Meter.Id> before = series();

        for (int i = 1; i < 100_000; i++) {
            vault.many(SECRET + i);
        }

        assertThat(server.json("stampede/many").at("/counts/calls/miss").asLong())
                .isEqualTo(100_000);
        assertThat(series()).isNotEmpty().containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void aStoredKeyIsADigestInRedis() {
        vault.whole(SECRET);

        List<String> keys = redis.strings("KEYS", "stampede:test:whole:*");
        assertThat(keys).isNotEmpty();
        for (String key : keys) {
            if (redis.command("TYPE", key).equals("hash")) {
                assertThat(redis.strings("HGETALL", key)).noneMatch(text -> text.contains(SECRET));
            }
        }
    }

    @Test
    void aTimeoutNamesNoKey() {
        CompletableFuture<String> row = new CompletableFuture<>();
        CompletableFuture<String> leader = vault.slow(SECRET, () -> row);

        assertThat(failure(vault.slow(SECRET, () -> CompletableFuture.completedFuture("own"))::join))
                .hasCauseInstanceOf(StampedeTimeoutException.class);
        row.complete(SECRET);
        leader.join();
    }

    @Test
    void theMethodsOwnFailureReachesOnlyItsCaller() {
        assertThat(catchThrowable(() -> vault.stored(SECRET + "-failing", PrivacyTest::fail)))
                .hasMessage(SECRET);
    }

    @Test
    void aFailedRefreshIsLoggedWithoutItsMessage(CapturedOutput log) {
        vault.stored(SECRET + "-refreshed", () -> SECRET);
        server.bean(FakeTime.class).advance(Duration.ofMinutes(2));

        assertThat(vault.stored(SECRET + "-refreshed", PrivacyTest::fail)).isEqualTo(SECRET);
        eventually(() -> assertThat(log.getAll()).contains("a refresh failed"));
    }

    @Test
    void valuesThatCannotBeKeptAreExplainedWithoutTheirContent() {
        vault.stored(SECRET + "-live", () -> Map.of(SECRET, new Thread(SECRET)));
        vault.stored(SECRET + "-local", () -> Map.of(SECRET, SECRET.repeat(1_000)));
        vault.stored(SECRET + "-large", () -> Map.of(SECRET, SECRET.repeat(500_000)));

        assertThat(server.json("stampede/stored").at("/methods/0/notices").toString())
                .contains("cannot be shared", "stays out of Redis", "max-memory");
    }

    @Test
    void keysThatCannotBeComputedAreExplainedWithoutTheirArguments() {
        vault.indexed(SECRET);
        vault.converted(SECRET);
        vault.whole(Map.of(SECRET, new ByteArrayInputStream(new byte[0])));

        for (String name : List.of("indexed", "converted", "whole")) {
            assertThat(server.json("stampede/" + name).at("/methods/0/notices").toString())
                    .contains("gives no key")
                    .doesNotContain(SECRET);
        }
    }

    @Test
    void aBatchThatRepeatsAnIdDoesNotNameIt() {
        assertThat(vault.batch(List.of(SECRET))).hasSize(2);

        assertThat(server.json("stampede/batch").at("/methods/0/notices").toString())
                .contains("two different results")
                .doesNotContain(SECRET);
    }

    @Test
    void evictionsNameNoKey(CapturedOutput log) {
        Stampede stampede = server.bean(Stampede.class);

        stampede.evict("stored", SECRET);
        vault.write(SECRET);

        assertThat(log.getAll()).contains("evicts all of 'numbered'");
        assertThat(failure(() -> stampede.evict("numbered", SECRET))).isInstanceOf(IllegalArgumentException.class);
        assertThat(failure(() -> stampede.evict("unknown", SECRET))).isInstanceOf(IllegalArgumentException.class);
        assertThat(server.status("DELETE", "stampede/stored?key=" + SECRET + "&scope=" + SECRET))
                .isEqualTo(204);
        assertThat(server.send("DELETE", "stampede/numbered?key=" + SECRET).body())
                .contains("cannot be read")
                .doesNotContain(SECRET);
    }

    @Test
    void tagsAreCountedAndExplainedWithoutTheirText(CapturedOutput log) {
        vault.tagged(1, SECRET);
        vault.tagged(2, new Row(SECRET, 1));
        vault.tagged(3, IntStream.range(0, 10_001).mapToObj(i -> SECRET + i).toList());
        server.bean(Stampede.class).evictTags(SECRET);
        vault.writeTagged(SECRET);

        assertThat(server.json("stampede/tagged").at("/methods/0/notices").toString())
                .contains("which is not text", "more than 10000 tags and parts")
                .doesNotContain(SECRET);
        assertThat(log.getAll()).contains("evicts all of the tagged entries");
        MeterRegistry meters = server.bean(MeterRegistry.class);
        assertThat(meters.get("stampede.tags.overflows").functionCounter().count())
                .isOne();
    }

    @Test
    void aRefusalByRedisQuotesNoValue(CapturedOutput log) {
        redis.command("CONFIG", "SET", "maxmemory", "1");
        try {
            assertThat(vault.stored(SECRET + "-refused", () -> SECRET)).isEqualTo(SECRET);
            eventually(() -> assertThat(log.getAll()).contains("Redis refuses"));
        } finally {
            redis.command("CONFIG", "SET", "maxmemory", "0");
        }
    }

    /** Returns what a call throws, once its messages and those of its causes are known to be clean. */
    private static Throwable failure(ThrowingCallable call) {
        Throwable failure = catchThrowable(call);
        assertThat(failure).isNotNull();
        assertThat(Throwables.getStackTrace(failure)).doesNotContain(SECRET);
        return failure;
    }

    private static Object fail() {
        throw new IllegalStateException(SECRET);
    }

    private static List<Meter.Id> series() {
        return server.bean(MeterRegistry.class).getMeters().stream()
                .map(Meter::getId)
                .filter(id -> id.getName().startsWith("stampede"))
                .toList();
    }
}
