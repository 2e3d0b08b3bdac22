package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.KeyScope;
import dev.stampede.behaviour.springcache.CacheablePrices.Database;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.data.domain.PageRequest;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Stampede's promises hold for Spring's annotations. */
class PromisesTest {

    private final Database database = new Database();
    private final JdbcDataSource connections = new JdbcDataSource();
    private final PlatformTransactionManager manager = new DataSourceTransactionManager(connections);
    private final TransactionTemplate transaction = new TransactionTemplate(manager);
    private final App.Builder builder = CacheablePrices.served(database)
            .properties("stampede.redis.timeout=30s", "stampede.redis.lease=10s")
            .customize(context -> context.registerBean(PlatformTransactionManager.class, () -> manager));

    static final class Customer {

        final long id;
        final String name;

        Customer(long id, String name) {
            this.id = id;
            this.name = name;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Customer customer && customer.id == id;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }

    static final class Sku {

        final String code;

        Sku(String code) {
            this.code = code;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Sku sku && sku.code.equals(code);
        }

        @Override
        public int hashCode() {
            return code.hashCode();
        }
    }

    PromisesTest() {
        connections.setURL("jdbc:h2:mem:");
    }

    @Test
    @UsesRedis
    void aHerdWithoutSyncLoadsOnceAcrossFourInstances() {
        try (RedisServer redis = RedisServer.start();
                App a = instance(redis);
                App b = instance(redis);
                App c = instance(redis);
                App d = instance(redis)) {
            List<App> apps = List.of(a, b, c, d);
            database.afterRead = () -> App.eventually(() -> assertThat(apps.stream()
                            .mapToLong(app -> app.meters("prices").waiters())
                            .sum())
                    .isEqualTo(39));

            var herd = Calls.herd(
                    40,
                    caller -> apps.get(caller % 4).bean(CacheablePrices.class).price(1));

            assertThat(Calls.results(herd)).containsOnly(List.of(0));
            assertThat(database.loads).hasValue(1);
        }
    }

    @Test
    @UsesRedis
    void aPutReachesAnotherInstanceWithoutALoadAndTheOlderOfTwoNeverStays() {
        try (RedisServer redis = RedisServer.start();
                App a = instance(redis);
                App b = instance(redis)) {
            a.bean(CacheablePrices.class).set(1, 5, () -> {});
            a.bean(CacheablePrices.class).set(2, 6, () -> {});
            assertThat(b.bean(CacheablePrices.class).price(1)).containsExactly(5);
            assertThat(cache(b).get(2L).get()).isEqualTo(List.of(6));
            assertThat(database.loads).hasValue(0);

            redis.command("ACL", "SETUSER", "default", "resetchannels");
            a.bean(CacheablePrices.class)
                    .set(3, 7, () -> b.bean(CacheablePrices.class).set(3, 8, () -> {}));

            assertThat(a.bean(CacheablePrices.class).price(3)).containsExactly(8);
            assertThat(b.bean(CacheablePrices.class).price(3)).containsExactly(8);
        }
    }

    @Test
    void theOlderOfTwoRacingPutsNeverStaysInOneJvm() {
        try (App app = builder.start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);

            prices.set(1, 1, () -> Calls.async(() -> prices.set(1, 2, () -> {})).join());

            assertThat(prices.price(1)).containsExactly(2);
        }
    }

    @Test
    void aPutBeatsAnOlderLoad() {
        try (App app = builder.start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);
            database.afterRead =
                    () -> Calls.async(() -> prices.set(1, 5, () -> {})).join();

            assertThat(prices.price(1)).containsExactly(0);

            assertThat(prices.price(1)).containsExactly(5);
            assertThat(database.loads).hasValue(1);
        }
    }

    @Test
    void nobodyCanChangeWhatWasLoadedOrPut() {
        try (App app = builder.start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);
            prices.price(1).clear();
            prices.set(2, 5, () -> {}).clear();
            cache(app).get(2L, List.class).clear();

            assertThat(List.of(prices.price(1), prices.price(2))).containsExactly(List.of(0), List.of(5));
            assertThat(database.loads).hasValue(1);
        }
    }

    @Test
    void aPutWaitsForTheCommitAndARollbackDiscardsIt() {
        try (App app = builder.start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);
            prices.price(1);

            transaction.executeWithoutResult(status -> {
                prices.set(1, 5, () -> {});
                assertThat(Calls.async(() -> prices.price(1)).join()).containsExactly(0);
                assertThat(prices.price(1)).containsExactly(5);
            });
            assertThat(cache(app).get(1L).get()).isEqualTo(List.of(5));

            transaction.executeWithoutResult(status -> {
                prices.set(1, 6, () -> {});
                status.setRollbackOnly();
            });
            assertThat(cache(app).get(1L)).isNull();
        }
    }

    @Test
    void aLaterWriteInTheSameTransactionBeatsAPut() {
        try (App app = builder.start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);
            List<Runnable> writes = List.of(() -> prices.change(1, 2), () -> prices.set(1, 2, () -> {}), () -> {
                database.price.set(2);
                cache(app).clear();
            });
            for (Runnable write : writes) {
                transaction.executeWithoutResult(status -> {
                    prices.set(1, 1, () -> {});
                    write.run();
                });

                assertThat(prices.price(1)).containsExactly(2);
            }
        }
    }

    @Test
    void anEvictionWaitsForTheCommitAndAnEarlyOneIsRepeatedThen() {
        try (App app = builder.start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);
            List.of(1L, 2L).forEach(prices::price);

            transaction.executeWithoutResult(status -> {
                prices.change(1, 5);
                prices.changeEarly(2, 5);
                assertThat(Calls.async(() -> cache(app).get(1L)).join()).isNotNull();
                assertThat(Calls.async(() -> cache(app).get(2L)).join()).isNull();
                Calls.async(() -> prices.price(2)).join();
            });

            assertThat(cache(app).get(1L)).isNull();
            assertThat(cache(app).get(2L)).isNull();
        }
    }

    @Test
    void aCallWhoseKeyHasNoContentStillWorks() {
        try (App app = builder.start()) {
            Object identity = new Object();

            assertThat(app.bean(CacheablePrices.class).priceFor(identity)).containsExactly(0);
            cache(app).put(identity, "value");
            cache(app).evict(identity);

            assertThat(cache(app).get(identity)).isNull();
            assertThat(cache(app).get(identity, () -> "loaded")).isEqualTo("loaded");
        }
    }

    @Test
    void anEvictionReachesAnEqualKeyThatHasOtherContent() {
        try (App app = builder.start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);
            Customer renamed = new Customer(1, "new");
            List<Runnable> writes = List.of(
                    () -> prices.forget(renamed),
                    () -> cache(app).evict(renamed),
                    () -> cache(app).put(renamed, null));
            for (Runnable write : writes) {
                prices.priceFor(new Customer(1, "old"));
                write.run();
                assertThat(cache(app).get(new Customer(1, "old"))).isNull();
            }

            prices.price(1);
            prices.forget(List.of(PageRequest.of(1, 10), new Sku("a")));
            assertThat(cache(app).get(1L))
                    .as("after a key that compares all its fields")
                    .isNotNull();
        }
    }

    @Test
    void keysThatSpringTellsApartHaveTheirOwnEntries() {
        try (App app = builder.start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);

            Stream.of(5, 5L, List.of(5L, "de"), List.of(5, "de"), null).forEach(prices::priceFor);
            prices.price(5, "de");
            prices.price(5);

            assertThat(database.loads).hasValue(6);
        }
    }

    @Test
    void eachTenantHasItsOwnEntries() {
        AtomicReference<String> tenant = new AtomicReference<>("a");
        try (App app = builder.customize(context -> context.registerBean(KeyScope.class, () -> tenant::get))
                .start()) {
            app.bean(CacheablePrices.class).set(1, 5, () -> {});
            assertThat(cache(app).get(1L)).isNotNull();

            tenant.set("b");
            assertThat(cache(app).get(1L)).isNull();
        }
    }

    private App instance(RedisServer redis) {
        App app = builder.redis(redis).start();
        app.awaitEvictionLog();
        return app;
    }

    private static Cache cache(App app) {
        return app.bean(CacheManager.class).getCache("prices");
    }
}
