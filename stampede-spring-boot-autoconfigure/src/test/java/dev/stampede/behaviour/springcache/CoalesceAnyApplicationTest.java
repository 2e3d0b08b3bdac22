package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.springcache.CacheablePrices.Database;
import dev.stampede.testing.App;
import java.util.List;
import javax.cache.annotation.CacheResult;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cache.support.SimpleCacheManager;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;
import org.springframework.context.annotation.Lazy;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What starts and answers on Spring also does with {@code stampede.spring-cache.coalesce}. */
class CoalesceAnyApplicationTest {

    private final Database database = new Database();

    static class OddNames {

        @Cacheable("Users by e-mail#60s:{eu}")
        public Object spaced(long id) {
            return new Object();
        }

        @CacheEvict("only/evicted [here]")
        public void evict(long id) {}

        @CacheResult
        public Object unnamed(long id) {
            return new Object();
        }
    }

    @Lazy
    static class NeverUsed {

        @Cacheable(cacheNames = "prices", key = "#id", keyGenerator = "both")
        public String mistaken(long id) {
            return "";
        }
    }

    /** Like two entities that print each other. */
    record Endless(long id) {

        @Override
        public String toString() {
            return "part of " + List.of(this);
        }
    }

    @Test
    void aCacheMayHaveAnyName() {
        try (App app = builder(OddNames.class).start()) {
            OddNames names = app.bean(OddNames.class);

            assertThat(names.spaced(1)).isSameAs(names.spaced(1));
            assertThat(names.unnamed(1)).isSameAs(names.unnamed(1));
            names.evict(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"stale-while-revalidate=1m", "stale-if-error=1m", "jitter=10%", "empty-ttl=1m"})
    void theDefaultsOfCoalescedMethodsNeedNoLifetimeHere(String setting) {
        try (App app = builder().properties("stampede.defaults." + setting).start()) {
            assertCachesAndEvicts(app.bean(CacheablePrices.class), 1);
        }
    }

    @Test
    void aMistakeInABeanThatIsNeverMadeDoesNotStopStartUp() {
        try (App app = builder(NeverUsed.class).start()) {
            assertCachesAndEvicts(app.bean(CacheablePrices.class), 1);
        }
    }

    @Test
    void aKeyNeedsNoUsableText() {
        try (App app = builder().start()) {
            assertCachesAndEvicts(app.bean(CacheablePrices.class), "x".repeat(5_000_000));
            assertCachesAndEvicts(app.bean(CacheablePrices.class), "\uD800");
            assertCachesAndEvicts(app.bean(CacheablePrices.class), new Endless(1));
        }
    }

    @Test
    void aCallDuringShutdownIsAnswered() {
        JdbcDataSource connections = new JdbcDataSource();
        connections.setURL("jdbc:h2:mem:");
        TransactionTemplate readOnly = new TransactionTemplate(new DataSourceTransactionManager(connections));
        readOnly.setReadOnly(true);
        CacheablePrices prices;
        try (App app = builder().start()) {
            prices = app.bean(CacheablePrices.class);
            prices.price(0);
        }

        List<Integer> loaded = readOnly.execute(status -> prices.price(1));

        assertThat(prices.price(1)).isSameAs(loaded);
        assertCachesAndEvicts(prices, 2);
    }

    private static void assertCachesAndEvicts(CacheablePrices prices, Object key) {
        List<Integer> first = prices.priceFor(key);
        assertThat(prices.priceFor(key)).isSameAs(first);
        prices.forget(key);
        assertThat(prices.priceFor(key)).isNotSameAs(first);
    }

    /** The caches go by {@code equals} and put at the commit, and Stampede cannot tell that they are local. */
    private App.Builder builder(Class<?>... beans) {
        CacheManager manager = new SimpleCacheManager() {
            @Override
            protected Cache getMissingCache(String name) {
                return new TransactionAwareCacheDecorator(new ConcurrentMapCache(name)) {
                    @Override
                    public Object getNativeCache() {
                        return "unknown";
                    }
                };
            }
        };
        return CacheablePrices.with(database, beans)
                .properties("stampede.spring-cache.coalesce=true")
                .customize(context -> context.registerBean(CacheManager.class, () -> manager));
    }
}
