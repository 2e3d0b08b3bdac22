package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.springcache.Prices.Database;
import dev.stampede.core.Engine;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import java.util.List;
import javax.cache.annotation.CacheResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.data.redis.cache.RedisCacheManager;

/** Coalescing across instances, in front of the cache that Spring Boot configures. */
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
                            .mapToLong(app -> app.counts("prices").waiters())
                            .sum())
                    .isEqualTo(199));

            var herd = Calls.herd(200, caller -> call(apps.get(caller % 4), method, 1));

            assertThat(Calls.results(herd)).containsOnly(List.of(0));
            assertThat(database.loads).hasValue(1);
            assertThat(apps.stream().mapToLong(app -> app.calls("prices", "joined")).sum())
                    .isEqualTo(199);

            // Quick loads leave the callers racing with the put, which Spring's writer makes in the background.
            database.afterRead = () -> {};
            for (long id = 2; id <= 100; id++) {
                long key = id;
                Calls.results(Calls.herd(12, caller -> call(apps.get(caller % 4), method, key)));
            }
            assertThat(database.loads).hasValue(100);
        }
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

    private static List<Integer> call(App app, String method, long id) {
        return switch (method) {
            case "sync" -> app.bean(Variants.class).sync(id);
            case "standard" -> app.bean(Variants.class).standard(id);
            default -> app.bean(Prices.class).price(id);
        };
    }

    private App instance(RedisServer redis, String type) {
        App app = Prices.with(database, Variants.class)
                .redis(redis)
                .autoConfigure(CacheAutoConfiguration.class)
                .properties("stampede.spring-cache.coalesce=true", "spring.cache.type=" + type)
                .properties("stampede.redis.timeout=30s", "stampede.redis.lease=10s", "stampede.defaults.timeout=10m")
                .start();
        App.eventually(() -> assertThat(app.bean(Engine.class).remoteLogAge()).isNotNull());
        return app;
    }
}
