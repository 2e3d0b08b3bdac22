package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.springcache.CacheablePrices.Database;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.NullValue;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A caller of Stampede's {@code CacheManager} reads its own writes, and its last put stays. */
class OwnWritesTest {

    @Nested
    class WithinOneJvm extends Scenarios {

        WithinOneJvm() {
            start(builder);
        }
    }

    @Nested
    @UsesRedis
    class WithRedis extends Scenarios {

        private final RedisServer redis = RedisServer.start();

        WithRedis() {
            start(builder.redis(redis).properties("stampede.redis.timeout=30s"));
            cache.get("connected");
        }

        @Test
        void theFirstPutAfterStartUpIsStored() {
            for (long id = 1; id <= 8; id++) {
                try (App started = builder.start()) {
                    CacheablePrices first = started.bean(CacheablePrices.class);
                    first.set(id, 5, () -> {});

                    assertThat(first.price(id)).containsExactly(5);
                }
            }
            assertThat(database.loads).hasValue(0);
        }

        @Override
        @AfterEach
        void stop() {
            try (redis) {
                super.stop();
            }
        }
    }

    abstract static class Scenarios {

        final Database database = new Database();
        final JdbcDataSource connections = new JdbcDataSource();
        final PlatformTransactionManager manager = new DataSourceTransactionManager(connections);
        final TransactionTemplate transaction = new TransactionTemplate(manager);
        final App.Builder builder = CacheablePrices.served(database)
                .customize(context -> context.registerBean(PlatformTransactionManager.class, () -> manager));

        App app;
        CacheablePrices prices;
        Cache cache;

        final void start(App.Builder described) {
            connections.setURL("jdbc:h2:mem:");
            app = described.start();
            prices = app.bean(CacheablePrices.class);
            cache = app.bean(CacheManager.class).getCache("prices");
        }

        @AfterEach
        void stop() {
            app.close();
        }

        @Test
        void theLastPutOfATransactionIsReadInItAndStays() {
            for (Runnable earlier :
                    List.<Runnable>of(() -> {}, cache::clear, () -> cache.put(1L, "first"), () -> cache.evict(1L))) {
                cache.evict(1L);
                transaction.executeWithoutResult(status -> {
                    earlier.run();
                    cache.put(1L, "last");
                    assertThat(cache.get(1L, String.class)).isEqualTo("last");
                    assertThat(Calls.async(() -> cache.get(1L)).join()).isNull();
                });

                assertThat(cache.get(1L, String.class)).isEqualTo("last");
            }
        }

        @Test
        void aRivalsPutDuringATransactionStillKeepsItsPutsOut() {
            transaction.executeWithoutResult(status -> {
                prices.set(1, 1, () -> {});
                prices.set(1, 2, () -> {});
                Calls.async(() -> prices.set(1, 3, () -> {})).join();
            });

            assertThat(prices.price(1)).containsExactly(3);
        }

        @Test
        void aTransactionRunsALoaderOnce() {
            transaction.executeWithoutResult(status -> {
                cache.get(1L, database::load);
                cache.get(1L, database::load);
            });

            assertThat(database.loads).hasValue(1);
        }

        @Test
        void aPutAfterTheCommitIsStored() {
            transaction.executeWithoutResult(status -> {
                cache.evict(1L);
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        cache.put(1L, "committed");
                    }
                });
            });

            assertThat(cache.get(1L, String.class)).isEqualTo("committed");
        }

        @Test
        void aPutAroundAnotherOfItsKeyStays() {
            prices.set(1, 5, () -> cache.put(1L, List.of(4)));
            assertThat(cache.get(1L, Object.class)).isEqualTo(List.of(5));

            prices.set(1, 6, () -> {
                cache.put(1L, List.of(4));
                Calls.async(() -> prices.set(1, 7, () -> {})).join();
            });
            assertThat(prices.price(1)).as("with a rival too").containsExactly(7);
        }

        @Test
        void ofTwoOverlappingTransactionsOneFindsAKeyAbsent() {
            transaction.executeWithoutResult(status -> {
                assertThat(cache.putIfAbsent(1L, "first")).isNull();

                Cache.ValueWrapper seen = Calls.async(
                                () -> transaction.execute(other -> cache.putIfAbsent(1L, "second")))
                        .join();
                assertThat(seen).isNotNull().extracting(Cache.ValueWrapper::get).isEqualTo("first");
            });
            transaction.executeWithoutResult(status -> {
                cache.evict(1L);
                assertThat(cache.putIfAbsent(1L, "after its own eviction")).isNull();
            });

            assertThat(cache.get(1L, String.class)).isEqualTo("after its own eviction");
        }

        @Test
        void aMethodThatGetsAndPutsInAnotherCacheHasItsResultStored() {
            Cache counts = app.bean(CacheManager.class).getCache("counts");
            database.afterRead = () -> counts.put("loads", counts.get("loads") == null ? "one" : "more");

            List.of(1L, 1L, 2L, 2L, 1L).forEach(prices::price);

            assertThat(database.loads).hasValue(2);
        }

        @Test
        void springsStandInForNullIsNull() {
            cache.put(1L, NullValue.INSTANCE);

            assertThat(prices.price(1)).isNull();
        }
    }
}
