package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.CoalescedEvict;
import dev.stampede.behaviour.springcache.CacheablePrices.Database;
import dev.stampede.testing.App;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.cache.autoconfigure.CacheManagerCustomizer;
import org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.SimpleCacheResolver;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** {@code stampede.spring-cache.enabled} drops no set-up in silence, and leaves alone what is not the application's. */
class ExistingSetUpTest {

    private static final String COALESCE = "stampede.spring-cache.coalesce=true";

    private final Database database = new Database();

    static class LoadBalancer {

        @Bean(autowireCandidate = false)
        CacheManager loadBalancerCacheManager() {
            return new ConcurrentMapCacheManager();
        }
    }

    @AutoConfiguration
    static class Library {

        @Bean
        CacheManager librarysManager() {
            return new ConcurrentMapCacheManager();
        }
    }

    static class SecondLevel {

        @Autowired
        javax.cache.CacheManager manager;
    }

    static class Resolving implements CachingConfigurer {

        final CacheManager manager = new ConcurrentMapCacheManager();

        @Override
        public CacheResolver cacheResolver() {
            return new SimpleCacheResolver(manager);
        }
    }

    static class Mistyped {

        @Cacheable(cacheNames = "prices", keyGenerator = "tenatKeys")
        public String name(long id) {
            return "name";
        }
    }

    static class Evictor {

        @CoalescedEvict(name = "prices")
        public void change(long id) {}
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aLibraryKeepsItsOwnManager(CapturedOutput output) {
        try (App app = CacheablePrices.served(database, LoadBalancer.class, Library.class)
                .start()) {
            List.of(1L, 1L).forEach(app.bean(CacheablePrices.class)::price);

            assertThat(app.calls("prices", "hit")).isOne();
            assertThat(output).contains("'librarysManager'", COALESCE).doesNotContain("'loadBalancerCacheManager'");
        }
    }

    @Test
    void aBeanThatNeedsBootsJCacheManagerIsToldOfCoalesce() {
        assertThatThrownBy(CacheablePrices.served(database, SecondLevel.class)::start)
                .hasStackTraceContaining(COALESCE);
    }

    @ParameterizedTest
    @CsvSource({"spring.cache.redis.key-prefix, staging:", "spring.cache.caffeine.spec, expireAfterWrite=1s"})
    void aPropertyThatWouldBeIgnoredStopsStartUp(String property, String value) {
        assertThatThrownBy(CacheablePrices.served(database).properties(property + "=" + value)::start)
                .hasMessageContainingAll(property, COALESCE);
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                RedisCacheConfiguration.class,
                RedisCacheManagerBuilderCustomizer.class,
                CacheManagerCustomizer.class
            })
    void aBeanThatWouldBeIgnoredStopsStartUp(Class<?> type) {
        assertThatThrownBy(CacheablePrices.served(database).bean("tenants", Mockito.mock(type))::start)
                .hasMessageContainingAll("'tenants'", COALESCE);
    }

    @Test
    void aCacheThatWasOnRedisDoesNotBecomeLocalInSilence() {
        App.Builder detected =
                CacheablePrices.served(database).bean("connections", Mockito.mock(RedisConnectionFactory.class));
        for (App.Builder builder :
                List.of(detected, CacheablePrices.served(database).properties("spring.cache.type=redis"))) {
            assertThatThrownBy(builder::start).hasMessageContainingAll("stampede.redis.enabled=true", COALESCE);
        }
        detected.properties("spring.cache.type=simple").start().close();
    }

    @Test
    void springRunsTheMethodsOfAConfigurersResolver() {
        try (App app = CacheablePrices.served(database, Resolving.class).start()) {
            assertThat(app.bean(CacheablePrices.class).price(1))
                    .isSameAs(
                            app.bean(Resolving.class).manager.getCache("prices").get(1L, List.class));
        }
    }

    @Test
    void theSettingsAndEvictorsOfSpringsCachesMayStayWhileThoseAreSwitchedOff() {
        try (App app = CacheablePrices.served(database, Evictor.class)
                .properties("spring.cache.type=none", "stampede.caches.prices.ttl=1m")
                .start()) {
            app.bean(Evictor.class).change(1);
            List.of(1L, 1L).forEach(app.bean(CacheablePrices.class)::price);

            assertThat(database.loads).hasValue(2);
        }
    }

    @Test
    void aMistypedKeyGeneratorFailsTheCallAsOnSpring() {
        try (App app = CacheablePrices.served(database, Mistyped.class).start()) {
            assertThatThrownBy(() -> app.bean(Mistyped.class).name(1))
                    .isInstanceOf(NoSuchBeanDefinitionException.class)
                    .hasMessageContaining("tenatKeys");
        }
    }

    @Test
    void bootsMeterOfGetsIsThere() {
        MeterRegistry meters = new SimpleMeterRegistry();
        try (App app = CacheablePrices.served(database)
                .autoConfigure(CacheAutoConfiguration.class)
                .bean("meters", meters)
                .start()) {
            List.of(1L, 1L, 1L).forEach(app.bean(CacheablePrices.class)::price);
            app.bean(CacheManager.class).getCache("late").get(1);

            assertThat(List.of(gets(meters, "prices", "hit"), gets(meters, "prices", "miss")))
                    .containsExactly(2.0, 1.0);
            assertThat(gets(meters, "late", "miss")).isOne();
        }
    }

    private static double gets(MeterRegistry meters, String cache, String result) {
        return meters.get("cache.gets")
                .tags("cache", cache, "name", cache, "cache.manager", "cacheManager", "result", result)
                .functionCounter()
                .count();
    }

    @Nested
    @SpringJUnitConfig({CacheablePrices.class, CacheablePrices.CachingOn.class, Database.class})
    @TestPropertySource(
            properties = {"spring.boot.enableautoconfiguration=false", "stampede.spring-cache.enabled=true"})
    class InASlice {

        @Test
        void everyCallRunsItsMethod(@Autowired CacheablePrices prices, @Autowired Database own) {
            List.of(1L, 1L).forEach(prices::price);

            assertThat(own.loads).hasValue(2);
        }
    }
}
