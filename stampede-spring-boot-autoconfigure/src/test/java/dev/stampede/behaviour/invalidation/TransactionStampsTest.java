package dev.stampede.behaviour.invalidation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.stampede.KeyScope;
import dev.stampede.behaviour.invalidation.Catalogue.Database;
import dev.stampede.behaviour.invalidation.Catalogue.Pages;
import dev.stampede.behaviour.invalidation.Catalogue.Product;
import dev.stampede.behaviour.invalidation.Catalogue.Products;
import dev.stampede.behaviour.invalidation.Catalogue.Way;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A transaction is held only to the evictions that reach what it reads. */
class TransactionStampsTest {

    private final Database database = new Database();
    private final JdbcDataSource connections = new JdbcDataSource();
    private final PlatformTransactionManager manager = new DataSourceTransactionManager(connections);
    private final TransactionTemplate readOnly = new TransactionTemplate(manager);
    private final App.Builder builder = Catalogue.with(database)
            .customize(context -> context.registerBean(PlatformTransactionManager.class, () -> manager));

    TransactionStampsTest() {
        connections.setURL("jdbc:h2:mem:");
        readOnly.setReadOnly(true);
    }

    @Test
    void evictionsOfOtherKeysDoNotKeepReadOnlyTransactionsFromSharing() {
        try (App app = builder.start()) {
            Products products = app.bean(Products.class);
            CyclicBarrier allBegun = new CyclicBarrier(
                    100, () -> Calls.async(() -> evictOthers(app)).join());
            database.afterLoad.put("product 1", () -> {
                app.awaitWaiters("products", 99);
                Calls.async(() -> evictOthers(app)).join();
            });

            Calls.results(Calls.herd(
                    100,
                    caller -> readOnly.execute(status -> {
                        assertThatNoException().isThrownBy(allBegun::await);
                        return products.product(1);
                    })));

            products.product(1);
            assertThat(database.loads("product 1")).isOne();
        }
    }

    @Test
    void transactionsThatAllRefuseAnEvictedResultShareOneMoreLoad() {
        try (App app = builder.start()) {
            Products products = app.bean(Products.class);
            List<CompletableFuture<List<Product>>> waiters = new ArrayList<>();
            database.afterLoad.put("search 0", () -> {
                Calls.async(() -> evictTag(app, "catalog")).join();
                for (int waiter = 1; waiter <= 20; waiter++) {
                    waiters.add(Calls.async(() -> readOnly.execute(status -> products.search(0))));
                    app.awaitWaiters("search", waiter);
                    Calls.async(() -> evictTag(app, "unrelated")).join();
                }
                database.afterLoad.put("search 0", () -> app.awaitWaiters("search", 19));
            });

            readOnly.execute(status -> products.search(0));

            assertThat(Calls.results(waiters)).hasSize(20);
            assertThat(database.loads("search 0")).isEqualTo(2);
        }
    }

    @Test
    void aTransactionSeesItsOwnWriteInWhatWasBuiltFromItAndOthersSeeItAfterTheCommit() {
        try (App app = builder.start()) {
            Supplier<Integer> version =
                    () -> app.bean(Pages.class).page(1, Way.TAGGED).version();
            assertThat(version.get()).isZero();

            new TransactionTemplate(manager).executeWithoutResult(status -> {
                app.bean(Products.class).save(1);
                assertThat(version.get()).isOne();
                assertThat(Calls.async(version::get).join()).isZero();
            });

            assertThat(version.get()).isOne();
        }
    }

    @Test
    @UsesRedis
    void aShorterKeyReachesOneIdOfOneTenantsBatchInItsTransactionAndForOthersAfterTheCommit() {
        AtomicReference<String> tenant = new AtomicReference<>();
        try (RedisServer redis = RedisServer.start();
                App app = builder.bean("tenants", (KeyScope) tenant::get)
                        .properties("stampede.redis.timeout=30s")
                        .redis(redis)
                        .start()) {
            app.awaitRedis();
            Products products = app.bean(Products.class);
            Function<String, List<Integer>> versions = of -> {
                tenant.set(of);
                return products.prices(List.of(1L, 2L), "de").values().stream()
                        .map(Product::version)
                        .toList();
            };
            List.of("b", "a").forEach(of -> assertThat(versions.apply(of)).containsExactly(0, 0));
            database.write(2);

            new TransactionTemplate(manager).executeWithoutResult(status -> {
                products.save(1);
                assertThat(versions.apply("a")).containsExactly(1, 0);
                assertThat(Calls.async(() -> versions.apply("a")).join()).containsExactly(0, 0);
            });

            assertThat(versions.apply("a")).containsExactly(1, 0);
            assertThat(versions.apply("b")).containsExactly(0, 0);
        }
    }

    @Test
    @UsesRedis
    void theOldRowOfATransactionThatMissedAnEvictionReachesNoOtherInstanceAndIsGoneAfterTwoSeconds() {
        FakeTime time = new FakeTime();
        try (RedisServer redis = RedisServer.start();
                App a = builder.bean("time", time)
                        .properties("stampede.redis.timeout=30s")
                        .redis(redis)
                        .start();
                App b = builder.start()) {
            List.of(a, b).forEach(app -> app.bean(Products.class).product(2));
            redis.command("ACL", "SETUSER", "default", "resetchannels");

            // The load stands for one from the transaction's snapshot, which predates the write.
            readOnly.executeWithoutResult(status -> {
                Calls.async(() -> {
                            a.stampede().evict("products", 1);
                            return true;
                        })
                        .join();
                assertThat(b.bean(Products.class).product(1).version()).isZero();
            });
            database.write(1);
            b.awaitIdle();

            assertThat(a.bean(Products.class).product(1).version()).isOne();
            time.advance(Duration.ofSeconds(2));
            assertThat(b.bean(Products.class).product(1).version()).isOne();
        }
    }

    private static boolean evictTag(App app, String tag) {
        app.stampede().evictTags(tag);
        return true;
    }

    private static boolean evictOthers(App app) {
        LongStream.range(2, 202).forEach(id -> app.stampede().evict("products", id));
        return true;
    }
}
