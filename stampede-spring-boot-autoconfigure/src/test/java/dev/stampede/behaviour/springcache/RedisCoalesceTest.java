package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.stampede.behaviour.springcache.CacheablePrices.Database;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.Search;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import javax.cache.annotation.CacheResult;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.spring.cache.RedissonSpringCacheManager;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Coalescing across instances, in front of the cache that Spring Boot configures. */
@UsesRedis
class RedisCoalesceTest {

    private final Database database = new Database();

    static class Variants {

        private final Database database;

        Variants(Database database) {
            this.database = database;
        }

        @Cacheable(cacheNames = "prices", sync = true)
        public List<Integer> sync(long id) {
            return database.load();
        }

        @Cacheable(cacheNames = "pages", key = "#name")
        public List<Integer> page(String name, Supplier<List<Integer>> part) {
            return part.get();
        }

        @CacheResult(cacheName = "prices")
        public List<Integer> standard(long id) {
            return database.load();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "sync", "standard"})
    void aHerdOf200OnFourInstancesLoadsOnceIntoSpringsRedisCache(String method) {
        try (RedisServer redis = RedisServer.start();
                App a = instance(redis, "redis");
                App b = instance(redis, "redis");
                App c = instance(redis, "redis");
                App d = instance(redis, "redis")) {
            List<App> apps = List.of(a, b, c, d);
            assertThat(a.bean(CacheManager.class)).isInstanceOf(RedisCacheManager.class);
            database.afterRead = () -> App.eventually(() -> assertThat(apps.stream()
                            .mapToLong(app -> app.meters("prices").waiters())
                            .sum())
                    .isEqualTo(199));

            var herd = Calls.herd(200, caller -> call(apps.get(caller % 4), method, 1));

            assertThat(Calls.results(herd)).containsOnly(List.of(0));
            assertThat(database.loads).hasValue(1);
            assertThat(apps.stream()
                            .mapToLong(app -> app.calls("prices", "joined"))
                            .sum())
                    .isEqualTo(199);

            // Quick loads leave the callers racing with the put, which Spring's writer makes in the background.
            database.afterRead = () -> {};
            int keys = Search.rounds(100);
            for (long id = 2; id <= keys; id++) {
                long key = id;
                Calls.results(Calls.herd(12, caller -> call(apps.get(caller % 4), method, key)));
            }
            assertThat(database.loads).hasValue(keys);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "sync"})
    void aHerdOnTwoInstancesLoadsOnceIntoRedissonsCache(String method) {
        try (RedisServer redis = RedisServer.start();
                App a = onRedisson(redis);
                App b = onRedisson(redis)) {
            database.afterRead = () -> App.eventually(() -> assertThat(
                            a.meters("prices").waiters() + b.meters("prices").waiters())
                    .isEqualTo(19));

            var herd = Calls.herd(20, caller -> call(caller % 2 == 0 ? a : b, method, 1));

            assertThat(Calls.results(herd)).containsOnly(List.of(0));
            assertThat(database.loads).hasValue(1);
            assertThat(redis.strings("KEYS", "prices")).containsExactly("prices");
        }
    }

    private App onRedisson(RedisServer redis) {
        Config config = new Config();
        config.useSingleServer().setAddress("redis://" + RedisEndpoint.HOST + ":" + redis.port());
        RedissonClient client = Redisson.create(config);
        return CacheablePrices.with(database)
                .redis(redis)
                .properties("stampede.spring-cache.coalesce=true", "stampede.redis.timeout=10s")
                .customize(context -> {
                    context.registerBean(Variants.class);
                    context.registerBean(CacheManager.class, () -> new RedissonSpringCacheManager(client));
                    context.registerBean(DisposableBean.class, () -> client::shutdown);
                })
                .start();
    }

    @Test
    void anInstanceDoesNotWaitForAnotherWhoseCacheItCannotRead() {
        try (RedisServer redis = RedisServer.start();
                App a = instance(redis, "caffeine");
                App b = instance(redis, "caffeine")) {
            database.afterRead = () -> {
                database.afterRead = () -> {};
                Calls.async(() -> call(b, "plain", 1)).join();
            };

            call(a, "plain", 1);

            assertThat(database.loads).hasValue(2);
        }
    }

    @Test
    void aLoadThatFailsFreesItsLease() {
        try (RedisServer redis = RedisServer.start();
                App a = instance(redis, "redis");
                App b = instance(redis, "redis")) {
            CompletableFuture<CompletableFuture<List<Integer>>> waiter = new CompletableFuture<>();
            database.afterRead = () -> {
                database.afterRead = () -> {};
                waiter.complete(Calls.async(() -> call(b, "plain", 1)));
                b.awaitWaiters("prices", 1);
                throw new IllegalStateException("first");
            };

            assertThatThrownBy(() -> call(a, "plain", 1)).hasMessage("first");

            assertThat(waiter.join().join()).containsExactly(0);
            assertThat(a.meters("prices").flights() + b.meters("prices").flights())
                    .isZero();
        }
    }

    @Test
    void nestedCallsBehindAVanishedHolderShareOneLoad() {
        try (RedisServer redis = RedisServer.start();
                FaultProxy proxy = FaultProxy.to(redis);
                App holder = instance(proxy, "redis", "2s");
                App b = instance(redis, "redis", "2s");
                App c = instance(redis, "redis", "2s")) {
            CompletableFuture<Void> released = new CompletableFuture<>();
            database.afterRead = released::join;
            var vanished = Calls.async(() -> call(holder, "plain", 1));
            App.eventually(() -> assertThat(database.loads).hasValue(1));
            proxy.cut();

            var pages = List.of(
                    Calls.async(() -> b.bean(Variants.class).page("b", () -> call(b, "plain", 1))),
                    Calls.async(() -> c.bean(Variants.class).page("c", () -> call(c, "plain", 1))));
            try {
                App.eventually(() -> assertThat(database.loads).hasValueGreaterThan(1));
                // The other call has now waited for a whole lease too, and goes on asking.
                await().during(Duration.ofMillis(600)).until(() -> database.loads.get() == 2);
            } finally {
                proxy.heal();
                released.complete(null);
            }

            assertThat(Calls.results(pages)).containsOnly(List.of(0));
            vanished.handle((price, failure) -> price).join();
        }
    }

    @ParameterizedTest
    @CsvSource({"caffeine, false", "redis, true"})
    void otherInstancesHearOnlyOfWritesToACacheThatTheyShare(String type, boolean heard) {
        try (RedisServer redis = RedisServer.start();
                App app = instance(redis, type)) {
            JdbcDataSource connections = new JdbcDataSource();
            connections.setURL("jdbc:h2:mem:");
            long before = logLength(redis);

            app.bean(CacheablePrices.class).set(1, 5, () -> {});
            new TransactionTemplate(new DataSourceTransactionManager(connections))
                    .executeWithoutResult(
                            status -> app.bean(CacheablePrices.class).change(1, 6));

            assertThat(logLength(redis) > before).isEqualTo(heard);
        }
    }

    @Test
    void aCacheThatIsElsewhereStillAnswersAndEvictsWhileRedisIsDown() {
        CacheManager elsewhere = new ConcurrentMapCacheManager() {
            @Override
            protected Cache createConcurrentMapCache(String name) {
                return new ConcurrentMapCache(name, new ConcurrentSkipListMap<>(), true);
            }
        };
        try (RedisServer redis = RedisServer.start();
                App app = CacheablePrices.with(database)
                        .redis(redis)
                        .properties("stampede.spring-cache.coalesce=true", "stampede.defaults.timeout=10m")
                        .customize(context -> context.registerBean(CacheManager.class, () -> elsewhere))
                        .start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);
            database.afterRead = redis::kill;
            assertThat(prices.price(1)).containsExactly(0);
            database.afterRead = () -> {};

            prices.change(1, 5);

            assertThat(Calls.results(Calls.herd(8, caller -> prices.price(1)))).containsOnly(List.of(5));
            assertThat(database.loads).hasValue(2);
        }
    }

    private static long logLength(RedisServer redis) {
        return redis.strings("KEYS", "*").stream()
                .filter(key -> key.endsWith("log"))
                .mapToLong(key -> (Long) redis.command("HLEN", key))
                .sum();
    }

    private static List<Integer> call(App app, String method, long id) {
        return switch (method) {
            case "sync" -> app.bean(Variants.class).sync(id);
            case "standard" -> app.bean(Variants.class).standard(id);
            default -> app.bean(CacheablePrices.class).price(id);
        };
    }

    private App instance(RedisServer redis, String type) {
        return instance(redis, type, "10s");
    }

    private App instance(RedisEndpoint redis, String type, String lease) {
        App app = CacheablePrices.with(database, Variants.class)
                .redis(redis)
                .autoConfigure(CacheAutoConfiguration.class)
                .properties("stampede.spring-cache.coalesce=true", "spring.cache.type=" + type)
                .properties(
                        "stampede.redis.timeout=30s", "stampede.redis.lease=" + lease, "stampede.defaults.timeout=10m")
                .start();
        app.awaitEvictionLog();
        return app;
    }
}
