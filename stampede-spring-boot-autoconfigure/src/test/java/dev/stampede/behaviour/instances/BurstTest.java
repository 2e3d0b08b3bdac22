package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.Each;
import dev.stampede.testing.App;
import dev.stampede.testing.LongRun;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An instance that asks for a great deal at once waits for Redis, with the default timeout, and does not load. */
@UsesRedis
@LongRun
class BurstTest {

    static class Texts {
        private final AtomicInteger loads;

        Texts(AtomicInteger loads) {
            this.loads = loads;
        }

        @Coalesced(name = "single", key = "#id", ttl = "1h")
        public CompletableFuture<String> one(int id, int size) {
            return CompletableFuture.completedFuture(load(size));
        }

        @Coalesced(name = "batched", ttl = "1h")
        public Map<Integer, String> many(@Each List<Integer> ids, int size) {
            Map<Integer, String> texts = new HashMap<>();
            ids.forEach(id -> texts.put(id, load(size)));
            return texts;
        }

        private String load(int size) {
            loads.incrementAndGet();
            return "x".repeat(size);
        }
    }

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    private final AtomicInteger loads = new AtomicInteger();
    private final App.Builder application =
            App.with(Texts.class).bean("loads", loads).redis(redis).properties("stampede.defaults.timeout=5m");

    @ParameterizedTest
    @CsvSource({"50000, 10, false", "50000, 10, true", "150, 2000000, false", "150, 2000000, true"})
    void aColdInstanceLoadsNothingThatRedisHas(int count, int size, boolean asOneBatch) {
        try (App warm = application
                .properties("stampede.redis.timeout=30s", "stampede.redis.lease=90s")
                .start()) {
            awaitRedis(warm);
            int step = count / 50;
            for (int from = 0; from < count; from += step) {
                ask(warm, from, from + step, size, asOneBatch);
            }
        }
        loads.set(0);

        try (App cold = application.properties("stampede.redis.timeout=250ms").start()) {
            awaitRedis(cold);
            ask(cold, 0, count, size, asOneBatch);

            assertThat(loads).hasValue(0);
            assertThat(cold.redisErrors()).isZero();
        }
    }

    @Test
    void twoInstancesThatAskForTheSameIdsLoadEachOnce() {
        try (App a = application.start();
                App b = application.start()) {
            awaitRedis(a);
            awaitRedis(b);

            var other =
                    CompletableFuture.supplyAsync(() -> ask(b, 0, 100_000, 10, true), task -> new Thread(task).start());
            ask(a, 0, 100_000, 10, true);
            other.join();

            assertThat(loads).hasValue(100_000);
        }
    }

    private static void awaitRedis(App app) {
        new Instance(app).awaitRedis(true);
    }

    private static int ask(App app, int from, int to, int size, boolean asOneBatch) {
        Texts texts = app.bean(Texts.class);
        List<Integer> ids = IntStream.range(from, to).boxed().toList();
        List<Integer> lengths = asOneBatch
                ? texts.many(ids, size).values().stream().map(String::length).toList()
                : ids.stream().map(id -> texts.one(id, size).thenApply(String::length)).toList().stream()
                        .map(CompletableFuture::join)
                        .toList();
        assertThat(lengths).hasSameSizeAs(ids).allMatch(length -> length == size);
        return lengths.size();
    }
}
