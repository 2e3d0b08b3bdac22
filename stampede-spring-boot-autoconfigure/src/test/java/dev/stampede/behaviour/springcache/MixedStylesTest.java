package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.behaviour.springcache.CacheablePrices.Database;
import dev.stampede.testing.App;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;

/** A team can move one method at a time. */
class MixedStylesTest {

    private final Database database = new Database();

    static class Moved {

        private final Database database;
        private final CacheablePrices prices;

        Moved(Database database, CacheablePrices prices) {
            this.database = database;
            this.prices = prices;
        }

        @Coalesced(name = "prices", ttl = "1h")
        public List<Integer> price(long id) {
            return database.load();
        }

        @CoalescedEvict(name = "prices", key = "{#id, #market}")
        public void change(long id, String market) {}

        @Coalesced(name = "prices", ttl = "1h")
        public List<Integer> price(long id, String market) {
            return database.load();
        }

        @Coalesced(name = "pages", ttl = "1h")
        public String page(long id) {
            return "page " + prices.price(id);
        }

        @Coalesced(name = "stock", ttl = "1h")
        public List<Integer> stock(long id) {
            return database.load();
        }

        @CacheEvict("prices")
        public void leftBehind(long id, String market) {}
    }

    static class Reports {

        private final Moved moved;

        Reports(Moved moved) {
            this.moved = moved;
        }

        @Cacheable("reports")
        public String report(long id) {
            return "report " + moved.stock(id);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void springsWritesReachTheCoalescedMethodsOfTheirName(boolean served) {
        App.Builder builder = served
                ? CacheablePrices.served(database, Moved.class)
                : CacheablePrices.with(database, Moved.class)
                        .customize(context ->
                                context.registerBean(CacheManager.class, () -> new ConcurrentMapCacheManager()));
        try (App app = builder.start()) {
            Moved moved = app.bean(Moved.class);
            CacheablePrices prices = app.bean(CacheablePrices.class);
            List.of(1L, 2L).forEach(moved::price);
            moved.price(3, "de");

            prices.change(1, 5);
            assertThat(moved.price(1)).containsExactly(5);
            prices.set(1, 6, () -> {});
            assertThat(moved.price(1)).containsExactly(6);
            assertThat(prices.price(1)).containsExactly(6);
            moved.leftBehind(3, "de");
            assertThat(moved.price(3, "de")).containsExactly(6);

            assertThat(moved.price(2)).as("another key").containsExactly(0);
        }
    }

    @Test
    void withThePropertyOffSpringKeepsItsOwnEntries() {
        try (App app = CacheablePrices.with(database)
                .customize(context -> context.registerBean(CacheManager.class, () -> new ConcurrentMapCacheManager()))
                .start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);
            prices.change(1, 5);

            assertThat(prices.price(1)).isSameAs(prices.price(1));
            assertThat(app.report().names()).isEmpty();
        }
    }

    @Test
    void stampedesEvictionsReachSpringsEntries() {
        try (App app = CacheablePrices.served(database, Moved.class).start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);
            prices.priceFor(1);
            List.of("de", "fr", "it").forEach(market -> prices.price(2, market));
            database.price.set(5);

            app.stampede().evict("prices", 1);
            app.stampede().evict("prices", 2, "de");
            app.bean(Moved.class).change(2, "fr");

            assertThat(List.of(prices.priceFor(1), prices.price(2, "de"), prices.price(2, "fr")))
                    .containsOnly(List.of(5));
            assertThat(prices.price(2, "it")).containsExactly(0);
        }
    }

    @Test
    void nestedResultsFollowEitherKind() {
        try (App app =
                CacheablePrices.served(database, Moved.class, Reports.class).start()) {
            app.bean(Moved.class).page(1);
            app.bean(Reports.class).report(1);

            app.bean(CacheablePrices.class).change(1, 5);
            assertThat(app.bean(Moved.class).page(1)).isEqualTo("page [5]");

            assertThat(app.bean(Reports.class).report(1)).isEqualTo("report [0]");
            app.stampede().evict("stock", 1);
            assertThat(app.bean(Reports.class).report(1)).isEqualTo("report [5]");
        }
    }
}
