package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.springcache.CacheablePrices.Database;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;

/** With {@code stampede.spring-cache.enabled}, an expression that only Spring can evaluate gives no wrong answer. */
@ExtendWith(OutputCaptureExtension.class)
class RefusedExpressionsTest {

    private final Database database = new Database();
    private final App.Builder builder = CacheablePrices.served(database, Unusual.class);

    @CacheConfig(cacheNames = "prices")
    static class Unusual {

        private final Database database;

        Unusual(Database database) {
            this.database = database;
        }

        @Cacheable(key = "#p1")
        public List<Integer> first(String market, Long... ids) {
            return database.load();
        }

        @CacheEvict(key = "#root.caches[0].name == 'prices' ? #id : 0")
        public void evict(long id) {}

        @Cacheable(key = "#root.caches[0].name + #id")
        public CompletableFuture<List<Integer>> later(long id) {
            return CompletableFuture.completedFuture(database.load());
        }

        @CacheEvict(key = "#root.caches[0].name + #id")
        public CompletableFuture<String> evictLater(long id) {
            return CompletableFuture.completedFuture("done");
        }
    }

    @Test
    void springRunsABlockingMethodOnTheSameEntries(CapturedOutput output) {
        try (App app = builder.start()) {
            Unusual unusual = app.bean(Unusual.class);
            CacheablePrices prices = app.bean(CacheablePrices.class);
            unusual.first("eu", 1L);
            unusual.first("us", 1L);
            prices.price(2);
            prices.price(3);
            assertThat(database.loads).hasValue(3);
            database.price.set(5);

            unusual.evict(2);

            assertThat(List.of(prices.price(2), prices.price(3))).containsExactly(List.of(5), List.of(0));
            assertThat(output).containsOnlyOnce("Unusual.evict(long) stays with Spring");
        }
    }

    @Test
    void coalesceCoversSuchAMethod() {
        try (App app = builder.properties("stampede.spring-cache.coalesce=true").start()) {
            database.afterRead = () -> app.awaitWaiters("prices", 7);

            Calls.results(Calls.herd(8, caller -> app.bean(Unusual.class).first("eu", 1L)));

            assertThat(database.loads).hasValue(1);
        }
    }

    @Test
    void anAsynchronousMethodRunsUncachedOrEvictsTheName(CapturedOutput output) {
        try (App app = builder.start()) {
            Unusual unusual = app.bean(Unusual.class);
            app.bean(CacheablePrices.class).price(3);
            unusual.later(1).join();
            database.price.set(5);

            assertThat(unusual.later(1).join()).containsExactly(5);
            assertThat(output).containsOnlyOnce("key = \"#root.caches[0].name + #id\"");

            unusual.evictLater(1).join();
            assertThat(app.bean(CacheablePrices.class).price(3)).containsExactly(5);
        }
    }
}
