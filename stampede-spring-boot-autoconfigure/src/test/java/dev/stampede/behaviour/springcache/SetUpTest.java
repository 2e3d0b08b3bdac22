package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.autoconfigure.StampedeAutoConfiguration;
import dev.stampede.behaviour.springcache.CacheablePrices.Database;
import dev.stampede.testing.App;
import dev.stampede.testing.FakeTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;

/** Lifetimes, switches, and the application's own managers. */
class SetUpTest {

    private static final String ON = "stampede.spring-cache.enabled=true";

    private final Database database = new Database();

    static class Elsewhere {

        @Cacheable(cacheNames = "sessions", cacheManager = "other")
        public StringBuilder session(long id) {
            return new StringBuilder();
        }

        @Cacheable("drafts")
        public List<String> draft(long id) {
            return new ArrayList<>(List.of(UUID.randomUUID().toString()));
        }

        @Caching(cacheable = {@Cacheable(cacheNames = "sessions", cacheManager = "other"), @Cacheable("drafts")})
        public String both(String id) {
            return id;
        }
    }

    static class Configurer implements CachingConfigurer {

        @Override
        public CacheManager cacheManager() {
            return new ConcurrentMapCacheManager();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "spring.cache.redis.time-to-live=60000, spring.cache.type=simple",
        "spring.cache.redis.time-to-live=1h, stampede.defaults.ttl=1m",
        "stampede.defaults.ttl=1h, stampede.caches.prices.ttl=1m"
    })
    void theMostSpecificLifetimeApplies(String one, String other) {
        FakeTime time = new FakeTime();
        try (App app = CacheablePrices.with(database)
                .bean("time", time)
                .properties(ON, one, other)
                .start()) {
            for (int seconds : new int[] {0, 50}) {
                time.advance(Duration.ofSeconds(seconds));
                app.bean(CacheablePrices.class).price(1);
            }
            assertThat(database.loads).hasValue(1);

            time.advance(Duration.ofSeconds(11));
            app.bean(CacheablePrices.class).price(1);
            assertThat(database.loads).hasValue(2);
        }
    }

    @Test
    void aSliceThatImportsOnlyTheMainConfigurationIsServed() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(StampedeAutoConfiguration.class))
                .withUserConfiguration(CacheablePrices.class, CacheablePrices.CachingOn.class)
                .withBean(Database.class, () -> database)
                .withPropertyValues(ON, "stampede.defaults.ttl=1h")
                .run(context -> {
                    CacheablePrices prices = context.getBean(CacheablePrices.class);
                    assertThat(prices.price(1)).isNotSameAs(prices.price(1));
                    assertThat(database.loads).hasValue(1);
                });
    }

    @Test
    void startUpAsksForALifetime() {
        assertThatThrownBy(CacheablePrices.with(database).properties(ON)::start)
                .hasStackTraceContaining("The cache annotation on CacheablePrices.")
                .hasStackTraceContaining("Set stampede.defaults.ttl, or stampede.caches.prices.ttl");
        assertThatThrownBy(App.with().properties(ON)::start).hasStackTraceContaining("no cache has a lifetime");
    }

    @ParameterizedTest
    @ValueSource(strings = {"spring.cache.type=NONE", "stampede.enabled=false", "stampede.caches.prices.enabled=false"})
    void everyCallRunsItsMethodWhenCachingIsOff(String off) {
        try (App app = CacheablePrices.served(database).properties(off).start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);
            prices.set(1, 5, () -> {});
            prices.price(1);
            prices.price(1);

            assertThat(database.loads).hasValue(2);
        }
    }

    @Test
    void aNameMayBeMadeAndEvictedAtRunTime() {
        try (App app = CacheablePrices.served(database)
                .properties("stampede.caches.late.ttl=0s", "spring.cache.cache-names=listed")
                .start()) {
            CacheManager manager = app.bean(CacheManager.class);
            assertThat(manager.getCacheNames()).containsExactlyInAnyOrder("prices", "listed");
            app.stampede().evict("made elsewhere", 1);

            manager.getCache("late").put(1, "one");
            manager.getCache("later").put(1, "one");

            assertThat(manager.getCache("late").get(1)).isNull();
            assertThat(manager.getCache("later").get(1, String.class)).isEqualTo("one");
        }
    }

    @ParameterizedTest
    @CsvSource({"cacheManager, false", "own, true", "own, false"})
    void aManagerOfTheApplicationsStopsStartUpWithTheChoices(String name, boolean primary) {
        App.Builder builder = CacheablePrices.served(database)
                .customize(context -> context.registerBean(
                        name,
                        CacheManager.class,
                        () -> new ConcurrentMapCacheManager(),
                        bean -> bean.setPrimary(primary)));

        assertThatThrownBy(builder::start)
                .hasStackTraceContaining("declares its own, '" + name + "'. To keep it")
                .hasStackTraceContaining("set stampede.spring-cache.coalesce=true");
    }

    @Test
    void aManagerFromAConfigurerStopsStartUp() {
        assertThatThrownBy(CacheablePrices.served(database, Configurer.class)::start)
                .hasStackTraceContaining("Configurer gives Spring's annotations another CacheManager");
    }

    @Test
    void anOperationThatNamesAnotherManagerStaysWithSpring() {
        CacheManager other = new ConcurrentMapCacheManager();
        try (App app = CacheablePrices.served(database, Elsewhere.class)
                .customize(context -> context.registerBean("other", CacheManager.class, () -> other))
                .start()) {
            Elsewhere bean = app.bean(Elsewhere.class);

            assertThat(bean.session(1))
                    .isSameAs(other.getCache("sessions").get(1L).get());
            assertThat(bean.draft(1)).isEqualTo(bean.draft(1));
            assertThat(app.calls("drafts", "miss")).isOne();
            bean.both("x");
            assertThat(other.getCache("sessions").get("x")).isNotNull();
            assertThat(app.bean(CacheManager.class).getCache("drafts").get("x")).isNotNull();
        }
    }
}
