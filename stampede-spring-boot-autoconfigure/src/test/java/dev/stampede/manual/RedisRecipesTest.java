package dev.stampede.manual;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The getting-started page, and the recipes for a roll-out and for sizing. */
@UsesRedis
class RedisRecipesTest {

    private static final Map<Long, String> DATABASE = new ConcurrentHashMap<>();

    @EnableCaching
    static class SpringCacheOnRedis {
        @Bean
        RedisCacheManager cacheManager(RedisConnectionFactory factory) {
            return RedisCacheManager.builder(RedisCacheWriter.create(factory, writer -> writer.immediateWrites()))
                    .build();
        }
    }

    @EnableCaching
    static class Unchanged {
        @Cacheable(cacheNames = "names", key = "#id")
        public String name(long id) {
            return DATABASE.get(id);
        }

        @CacheEvict(cacheNames = "names", key = "#id")
        public void rename(long id, String name) {
            DATABASE.put(id, name);
        }
    }

    static class FirstRelease {
        private final Map<Long, String> database = DATABASE;

        @Cacheable(cacheNames = "names", key = "#id")
        public String name(long id) {
            return database.get(id);
        }

        @CacheEvict(cacheNames = "names", key = "#id")
        @CoalescedEvict(name = "names", key = "#id")
        public void rename(long id, String name) {
            database.put(id, name);
        }
    }

    static class SecondRelease {
        private final Map<Long, String> database = DATABASE;

        @Coalesced(name = "names", key = "#id", ttl = "10m")
        public String name(long id) {
            return database.get(id);
        }

        @CacheEvict(cacheNames = "names", key = "#id")
        @CoalescedEvict(name = "names", key = "#id")
        public void rename(long id, String name) {
            database.put(id, name);
        }
    }

    static class Texts {
        @Coalesced(name = "products", ttl = "5m")
        public String text(long id, int length) {
            return "x".repeat(length);
        }

        @Coalesced(name = "listings", ttl = "5m")
        public String listing() {
            return "tea";
        }
    }

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @Test
    void aHerdOnTwoInstancesLoadsOnceAndAChangeReachesBoth() throws Exception {
        App.Builder shop =
                App.with(Prices.class, PriceController.class).redis(redis).customize(Yaml.settings("redis"));
        ExecutorService threads = Executors.newCachedThreadPool();
        try (App a = shop.start();
                App b = shop.start()) {
            List<Callable<String>> herd = new ArrayList<>();
            for (App app : List.of(a, b)) {
                herd.addAll(Collections.nCopies(
                        10, () -> app.bean(PriceController.class).price(1)));
            }
            for (Future<String> answer : threads.invokeAll(herd)) {
                assertThat(answer.get()).isEqualTo("100\n");
            }
            assertThat(a.calls("prices", "miss") + b.calls("prices", "miss")).isOne();

            a.bean(PriceController.class).change(1, 90);
            assertThat(a.bean(PriceController.class).price(1)).isEqualTo("90\n");
            Awaitility.await()
                    .until(() -> b.bean(PriceController.class).price(1).equals("90\n"));
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void anInstanceThatServesSpringsAnnotationsMissesAnOldOnesWritesUntilItsNameIsEvicted() {
        DATABASE.put(1L, "Mug");
        try (App old = App.with(SpringCacheOnRedis.class, Unchanged.class)
                        .redis(redis)
                        .properties("stampede.redis.enabled=false")
                        .start();
                App served = App.with(Unchanged.class)
                        .redis(redis)
                        .customize(Yaml.settings("spring-cache"))
                        .start()) {
            Unchanged newer = served.bean(Unchanged.class);
            newer.name(1);
            old.bean(Unchanged.class).rename(1, "Cup");
            assertThat(newer.name(1)).isEqualTo("Mug");

            served.stampede().clear();
            assertThat(newer.name(1)).isEqualTo("Cup");
        }
    }

    @Test
    void eitherReleaseOfARollOutEvictsWhatTheOtherHasCached() {
        DATABASE.put(1L, "Mug");
        try (App first = App.with(SpringCacheOnRedis.class, FirstRelease.class)
                        .redis(redis)
                        .customize(Yaml.settings("roll-out"))
                        .start();
                App second = App.with(SpringCacheOnRedis.class, SecondRelease.class)
                        .redis(redis)
                        .customize(Yaml.settings("strict"))
                        .start()) {
            FirstRelease older = first.bean(FirstRelease.class);
            SecondRelease newer = second.bean(SecondRelease.class);
            older.name(1);
            newer.name(1);
            DATABASE.put(1L, "Unseen");
            assertThat(older.name(1)).isEqualTo("Mug");
            DATABASE.put(1L, "Mug");
            assertThat(newer.name(1)).isEqualTo("Mug");
            assertThat(second.calls("names", "hit")).isOne();

            older.rename(1, "Cup");
            eventually(() -> assertThat(List.of(older.name(1), newer.name(1))).containsOnly("Cup"));

            newer.rename(1, "Pot");
            assertThat(List.of(older.name(1), newer.name(1))).containsOnly("Pot");
        }
    }

    @Test
    void aKeyTakesLessThanAKilobyteOfRedisBesideItsValueAndEveryKeyExpires() {
        try (App app = App.with(Texts.class)
                .redis(redis)
                .customize(Yaml.settings("sizing"))
                .start()) {
            app.bean(Texts.class).listing();
            app.stampede().evictAll("listings");
            for (int length : List.of(20, 1_000)) {
                app.bean(Texts.class).text(1, length);
                app.awaitIdle();
                String key = redis.strings("KEYS", "stampede:test:products:*").get(0);
                assertThat((Long) redis.command("MEMORY", "USAGE", key, "SAMPLES", "0"))
                        .isBetween((long) length, length + 1_000L);
                assertThat(redis.strings("KEYS", "*"))
                        .allSatisfy(each ->
                                assertThat((Long) redis.command("PTTL", each)).isPositive());
                app.stampede().evict("products", 1, length);
            }
        }
    }
}
