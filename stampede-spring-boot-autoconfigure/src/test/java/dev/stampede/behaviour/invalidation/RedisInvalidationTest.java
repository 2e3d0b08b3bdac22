package dev.stampede.behaviour.invalidation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stampede.behaviour.invalidation.Catalogue.Listings;
import dev.stampede.behaviour.invalidation.Catalogue.Pages;
import dev.stampede.behaviour.invalidation.Catalogue.Product;
import dev.stampede.behaviour.invalidation.Catalogue.Products;
import dev.stampede.behaviour.invalidation.Catalogue.Way;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@UsesRedis
class RedisInvalidationTest extends InvalidationScenarios {

    private final RedisServer redis = RedisServer.start();
    private final Deque<AutoCloseable> started = new ArrayDeque<>(List.of(redis));

    @BeforeEach
    void allowForABusyMachine() {
        builder.properties("stampede.redis.timeout=30s", "stampede.redis.lease=10s");
    }

    @AfterEach
    void stop() throws Exception {
        for (AutoCloseable each : started) {
            each.close();
        }
    }

    @Override
    App instance() {
        return instance(redis);
    }

    @Override
    void soon(Runnable assertion) {
        App.eventually(assertion);
    }

    @Test
    void valuesWithoutTagsOrPartsOutliveTheLogAndTheOthersAreLoadedAgain() {
        builder.properties("stampede.redis.log-size=100");
        App a = instance();
        a.bean(Listings.class).listing(1, Way.BLOCKING);
        a.bean(Products.class).search(0);
        a.bean(Products.class).search(1);
        a.bean(Products.class).save(15);

        LongStream.range(1000, 1300).forEach(id -> a.stampede().evict("products", id));

        App b = instance();
        assertThat(b.bean(Products.class).search(1).get(5).version()).isOne();
        b.bean(Listings.class).listing(1, Way.BLOCKING);
        assertThat(List.of(database.loads("product 1"), database.loads("listing 1")))
                .containsExactly(1, 2);
        a.bean(Products.class).search(0);
        assertThat(database.loads("search 0")).as("a local entry").isOne();
        assertThat(redis.command("HLEN", "stampede:test:#log")).isEqualTo(101L);
    }

    @Test
    void localHitsSendNothingToRedis() {
        FakeTime time = new FakeTime();
        builder.bean("time", time).properties("stampede.redis.recheck=1000h");
        App a = instance();
        List<Long> ids = LongStream.range(0, 10_000).boxed().toList();
        a.bean(Products.class).products(ids);
        a.awaitIdle();
        redis.command("CONFIG", "RESETSTAT");

        for (int round = 0; round < 6; round++) {
            time.advance(Duration.ofSeconds(10));
            a.bean(Products.class).products(ids);
        }

        assertThat(a.meters("products").calls("hit", "local")).isEqualTo(60_000);
        assertThat((String) redis.command("INFO", "commandstats")).doesNotContain("eval", "mget");
    }

    @Test
    void theReplicaLagAfterOneInstancesEvictionLimitsWhatASecondLoadsAndAThirdReads() {
        FakeTime time = new FakeTime();
        builder.bean("time", time).properties("stampede.defaults.replica-lag=10m");
        List<App> apps = List.of(instance(), instance(), instance());
        apps.forEach(app -> app.bean(Products.class).product(9));
        time.advance(Duration.ofMinutes(20));
        Products second = apps.get(1).bean(Products.class);
        Products third = apps.get(2).bean(Products.class);

        apps.get(0).stampede().evict("products", 1);
        time.advance(Duration.ofSeconds(3));
        List.of(1, 2).forEach(second::product);
        apps.get(1).awaitIdle();
        List.of(1L, 2L).forEach(database::write);

        assertThat(List.of(third.product(1), third.product(2)))
                .map(Product::version)
                .containsExactly(0, 0);
        time.advance(Duration.ofMinutes(10));
        assertThat(List.of(third.product(1), third.product(2)))
                .map(Product::version)
                .containsExactly(1, 0);
    }

    @Test
    void theAgeOfTheLogIsAGauge() {
        FakeTime time = new FakeTime();
        MeterRegistry meters = new SimpleMeterRegistry();
        builder.bean("time", time);
        App a = instance();
        a.bean(MeterBinder.class).bindTo(meters);
        a.bean(Products.class).product(1);
        Gauge age = meters.get("stampede.redis.log.age").gauge();
        double before = age.value();

        time.advance(Duration.ofMinutes(1));

        assertThat(age.value() - before).isCloseTo(60, within(0.01));
    }

    @Test
    void noTagAppearsInRedis() {
        App a = instance();
        a.bean(Products.class).search(0);
        a.stampede().evictTags("catalog", "product:1");

        assertThat(redis.strings("KEYS", "*").toString() + redis.strings("HGETALL", "stampede:test:#log"))
                .contains("evicted")
                .doesNotContain("catalog", "product:", "product%3A");
    }

    @Test
    void noCallerWaitsForMoreThanThreeLoadsThoughEveryLoadIsEvicted() {
        List<App> apps = List.of(instance(), instance(), instance());
        Semaphore loading = new Semaphore(0);
        Semaphore finish = new Semaphore(0);
        database.duringEveryLoad = () -> {
            loading.release();
            finish.acquireUninterruptibly();
        };
        List<CompletableFuture<Product>> calls =
                Calls.herd(30, i -> apps.get(i % 3).bean(Products.class).product(1));
        App.eventually(() -> assertThat(apps.stream()
                        .mapToLong(app -> app.meters("products").waiters())
                        .sum())
                .isEqualTo(29));

        for (int load = 0; load < 3; load++) {
            loading.acquireUninterruptibly();
            apps.get(0).bean(Products.class).save(1);
            finish.release();
        }

        assertThat(Calls.results(calls)).hasSize(30);
        assertThat(database.loads("product 1")).isEqualTo(3);
    }

    @Test
    void anEvictionThatARestartFromASnapshotUndoesIsMadeAgainAndOtherValuesStay() {
        App a = instance();
        Products products = a.bean(Products.class);
        List.of(1, 2).forEach(products::product);
        List.of(0, 1).forEach(products::search);
        a.awaitIdle();
        redis.command("SAVE");
        products.save(1);

        redis.restartFromSnapshot();

        App.eventually(
                () -> assertThat(redis.command("HLEN", "stampede:test:#log")).isEqualTo(3L));
        Products later = instance().bean(Products.class);
        assertThat(List.of(later.product(1), later.search(0).get(1), products.product(1)))
                .containsOnly(new Product(1, 1));
        later.product(2);
        later.search(1);
        assertThat(List.of(database.loads("product 2"), database.loads("search 1")))
                .containsOnly(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "volatile-lru"})
    void whatRedisDropsForLackOfMemoryStaysLocal(String policy) {
        builder.properties("stampede.redis.recheck=100ms");
        App a = instance();
        Products products = a.bean(Products.class);
        LongStream.range(0, 2000).forEach(products::product);
        a.awaitIdle();
        // Redis tells the age of a key in whole seconds, so the values must be older than the log's last read.
        List<String> older = redis.strings("KEYS", "stampede:test:products:*");
        App.eventually(() -> assertThat((Long) redis.command("OBJECT", "IDLETIME", older.get(0)))
                .isGreaterThan(2));
        long used = Long.parseLong(
                redis.command("INFO", "memory").toString().replaceAll("(?s).*used_memory:(\\d+).*", "$1"));
        redis.command("CONFIG", "SET", "maxmemory-policy", policy);
        redis.command("CONFIG", "SET", "maxmemory", String.valueOf(used - 300_000));
        App.eventually(() -> assertThat((Long) redis.command("DBSIZE")).isLessThan(1700));
        database.afterLoad.put(
                "product 5000",
                () -> redis.strings("KEYS", "stampede:test:products:*").stream()
                        .filter(key -> !older.contains(key))
                        .forEach(leased -> redis.command("DEL", leased)));
        products.product(5000);
        a.awaitIdle();

        LongStream.concat(LongStream.range(0, 2000), LongStream.of(5000)).forEach(products::product);

        assertThat(database.loadsStartingWith("product")).isEqualTo(2001);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10_001})
    void evictionsThatFailAreMadeAgainAndHoldOnTheirInstanceMeanwhile(int tags) {
        FaultProxy proxy = FaultProxy.to(redis);
        started.push(proxy);
        App a = instance(proxy);
        App b = instance();
        b.bean(Products.class).search(0);
        proxy.cut();
        database.write(0);
        a.stampede()
                .evictTags(
                        IntStream.range(0, tags).mapToObj(id -> "product:" + id).toArray(String[]::new));
        assertThat(b.bean(Products.class).search(0).get(0).version())
                .as("B cannot know yet")
                .isZero();

        proxy.heal();

        App.eventually(() -> {
            if (a.bean(Products.class).search(0).get(0).version() == 0) {
                throw new IllegalStateException("A has served what it evicted");
            }
            assertThat(b.bean(Products.class).search(0).get(0).version()).isOne();
        });
    }

    @Test
    void evictionsArriveWhileOnlyTheLogIsOutOfReach() {
        App a = instance();
        App b = instance();
        b.bean(Pages.class).page(1, Way.TAGGED);
        redis.command("ACL", "SETUSER", "default", "resetkeys", "~stampede:test:[a-z]*", "~*#probe*");

        a.bean(Products.class).save(1);

        App.eventually(() ->
                assertThat(b.bean(Pages.class).page(1, Way.TAGGED).version()).isOne());
        assertThat(instance().bean(Products.class).search(0).get(1).version()).isOne();
    }

    private App instance(RedisEndpoint endpoint) {
        App app = builder.redis(endpoint).start();
        started.push(app);
        app.awaitRedis();
        return app;
    }
}
