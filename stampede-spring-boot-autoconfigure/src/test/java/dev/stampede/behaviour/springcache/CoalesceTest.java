package dev.stampede.behaviour.springcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.stats.CacheStats;
import dev.stampede.Coalesced;
import dev.stampede.behaviour.springcache.CacheablePrices.Database;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheResult;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.caffeine.CaffeineCache;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.transaction.TransactionAwareCacheManagerProxy;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionTemplate;

/** {@code stampede.spring-cache.coalesce} makes duplicate callers wait, and does nothing else. */
@ExtendWith(OutputCaptureExtension.class)
class CoalesceTest {

    private static final int HERD = 8;

    private final Database database = new Database();
    private final CaffeineCacheManager caffeine = new CaffeineCacheManager();
    private final JdbcDataSource connections = new JdbcDataSource();
    private final PlatformTransactionManager transactions = new DataSourceTransactionManager(connections);

    /** Each method returns what its caller supplies. */
    static class Pages {

        @Cacheable(cacheNames = "pages", key = "#id", unless = "#result.startsWith('private')")
        public String page(long id, Supplier<String> body) {
            return body.get();
        }

        @Cacheable(
                cacheNames = {"pages", "archive"},
                key = "#id")
        public String inBoth(long id, Supplier<String> body) {
            return body.get();
        }

        @Cacheable(cacheResolver = "resolver", key = "#id")
        public String resolved(long id, Supplier<String> body) {
            return body.get();
        }

        @CacheResult(cacheName = "standard", exceptionCacheName = "failures")
        public String standard(@CacheKey long id, Supplier<String> body) {
            return body.get();
        }

        @CacheRemove(cacheName = "standard")
        public void remove(long id) {}

        @Cacheable("later")
        public CompletableFuture<String> later(long id) {
            return CompletableFuture.completedFuture("later");
        }

        @Coalesced(name = "own", key = "#id", ttl = "1h")
        public String own(long id, Supplier<String> body) {
            return body.get();
        }
    }

    CoalesceTest() {
        connections.setURL("jdbc:h2:mem:");
        caffeine.setCaffeine(Caffeine.newBuilder().recordStats());
    }

    @Test
    void aHerdLoadsOnceIntoTheApplicationsCacheAndIsCounted() {
        try (App app = builder(caffeine).start()) {
            database.afterRead = () -> app.awaitWaiters("prices", HERD - 1);

            var results = Calls.results(
                    Calls.herd(HERD, caller -> app.bean(CacheablePrices.class).price(1)));

            Object cached = caffeine.getCache("prices").get(1L).get();
            assertThat(results).allSatisfy(result -> assertThat(result).isSameAs(cached));
            assertThat(app.bean(CacheablePrices.class).price(1)).isSameAs(cached);
            assertThat(database.loads).hasValue(1);
            assertThat(List.of("miss", "joined", "hit"))
                    .map(result -> app.calls("prices", result))
                    .containsExactly(1L, HERD - 1L, 1L);
        }
    }

    @Test
    void aCallWithoutRivalsReadsItsLocalCacheOnce() {
        try (App app = builder(caffeine).start()) {
            List.of(1L, 2L, 1L).forEach(app.bean(CacheablePrices.class)::price);

            CacheStats stats = stats("prices");
            assertThat(List.of(stats.missCount(), stats.hitCount())).containsExactly(2L, 1L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"pages", "resolver", "standard"})
    void severalCachesResolversAndJCachesAnnotationsAreCoalesced(String name) {
        try (App app = builder(caffeine).start()) {
            Pages pages = app.bean(Pages.class);
            AtomicInteger loads = new AtomicInteger();
            Supplier<String> body = () -> {
                app.awaitWaiters(name, HERD - 1);
                return "load " + loads.incrementAndGet();
            };

            var herd = Calls.herd(HERD, caller -> switch (name) {
                case "pages" -> pages.inBoth(1, body);
                case "resolver" -> pages.resolved(1, body);
                default -> pages.standard(1, body);
            });

            assertThat(Calls.results(herd)).containsOnly("load 1");
        }
    }

    @Test
    void jCachesRemovalsAndCachedFailuresStillApply() {
        try (App app = builder(caffeine).start()) {
            Pages pages = app.bean(Pages.class);
            pages.standard(1, () -> "old");
            pages.remove(1);
            assertThat(pages.standard(1, () -> "new")).isEqualTo("new");

            assertThatThrownBy(() -> pages.standard(2, () -> List.<String>of().get(0)))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> pages.standard(2, () -> "fine")).isInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    @Test
    void whenNothingIsStoredOneMoreLeadsAndThenTheRestRunAtOnceEachForItself() {
        try (App app = builder(caffeine).start()) {
            AtomicInteger loads = new AtomicInteger();
            CyclicBarrier rest = new CyclicBarrier(HERD - 2);

            var herd = Calls.herd(
                    HERD,
                    caller -> app.bean(Pages.class).page(1, () -> {
                        int load = loads.incrementAndGet();
                        if (load <= 2) {
                            // Each caller looks once, and each of the first load's waiters once more.
                            App.eventually(() ->
                                    assertThat(stats("pages").missCount()).isEqualTo(load == 1 ? HERD : 2 * HERD - 1));
                            app.awaitWaiters("pages", HERD - load);
                        } else {
                            Calls.async(rest::await).join();
                        }
                        return "private " + caller;
                    }));

            assertThat(Calls.results(herd)).doesNotHaveDuplicates();
        }
    }

    @Test
    void aFailureStaysWithItsCaller() {
        try (App app = builder(caffeine).start()) {
            Pages pages = app.bean(Pages.class);
            CompletableFuture<CompletableFuture<String>> waiter = new CompletableFuture<>();

            assertThatThrownBy(() -> pages.page(1, () -> {
                        waiter.complete(Calls.async(() -> pages.page(1, () -> "second")));
                        app.awaitWaiters("pages", 1);
                        throw new IllegalStateException("first");
                    }))
                    .hasMessage("first");

            assertThat(waiter.join().join()).isEqualTo("second");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"timeout=50ms", "enabled=false"})
    void aCallerThatMayNotWaitAnyLongerRunsTheMethod(String setting) {
        try (App app =
                builder(caffeine).properties("stampede.caches.pages." + setting).start()) {
            Pages pages = app.bean(Pages.class);

            assertThat(pages.page(1, () -> elsewhere(() -> pages.page(1, () -> "second"))))
                    .isEqualTo("second");
        }
    }

    @Test
    void anInterruptedWaiterRunsTheMethodAndKeepsItsFlag() {
        try (App app = builder(caffeine).start()) {
            Pages pages = app.bean(Pages.class);

            String page = pages.page(
                    1,
                    () -> elsewhere(() -> {
                        Thread.currentThread().interrupt();
                        return pages.page(
                                1, () -> "interrupted " + Thread.currentThread().isInterrupted());
                    }));

            assertThat(page).isEqualTo("interrupted true");
        }
    }

    @Test
    void theLimitOnConcurrentLoadsHoldsAndLetsANestedLoadPass() {
        try (App app = builder(caffeine)
                .properties("stampede.caches.pages.max-concurrent-loads=1")
                .start()) {
            Pages pages = app.bean(Pages.class);
            CompletableFuture<CompletableFuture<String>> other = new CompletableFuture<>();

            String page = pages.page(1, () -> {
                other.complete(Calls.async(() -> pages.page(2, () -> "other key")));
                app.awaitWaiters("pages", 1);
                return pages.page(3, () -> pages.page(4, () -> "nested"));
            });

            assertThat(List.of(page, other.join().join())).containsExactly("nested", "other key");
        }
    }

    @Test
    void theLimitAlsoHoldsForCallsFromOtherLoads() {
        try (App app = builder(caffeine)
                .properties("stampede.caches.pages.max-concurrent-loads=1")
                .start()) {
            Pages pages = app.bean(Pages.class);
            AtomicInteger left = new AtomicInteger(HERD);

            var herd = Calls.herd(
                    HERD,
                    id -> pages.own(
                            id,
                            () -> pages.page(id, () -> {
                                app.awaitWaiters("pages", left.decrementAndGet());
                                return "alone";
                            })));

            assertThat(Calls.results(herd)).containsOnly("alone");
        }
    }

    @Test
    void loadsThatNeedEachOtherDoNotWaitForEver() {
        try (App app = builder(caffeine).start()) {
            Pages pages = app.bean(Pages.class);
            CyclicBarrier bothLead = new CyclicBarrier(2);

            var herd = Calls.herd(
                    2,
                    caller -> pages.page(caller, () -> {
                        Calls.async(bothLead::await).join();
                        return pages.page(1 - caller, () -> "inner");
                    }));

            assertThat(Calls.results(herd)).containsOnly("inner");
        }
    }

    @Test
    void aLeaderThatHangsCostsOnlyOneWait() {
        try (App app = builder(caffeine)
                .properties("stampede.caches.pages.timeout=50ms")
                .start()) {
            Pages pages = app.bean(Pages.class);

            pages.page(1, () -> {
                elsewhere(() -> pages.page(1, () -> "private, after a wait"));
                long timeouts = app.meters("pages").timeouts();
                elsewhere(() -> pages.page(1, () -> "private, at once"));
                assertThat(app.meters("pages").timeouts()).isEqualTo(timeouts);
                return "late";
            });

            assertThat(app.meters("pages").flights()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCallAfterAnEvictionDoesNotWaitForAnOlderLoad(boolean inTransaction) {
        try (App app = builder(caffeine).start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);
            CompletableFuture<List<Integer>> afterWrite = new CompletableFuture<>();
            database.afterRead = () -> {
                database.afterRead = () -> {};
                afterWrite.complete(elsewhere(() -> {
                    (inTransaction ? new TransactionTemplate(transactions) : TransactionOperations.withoutTransaction())
                            .executeWithoutResult(status -> prices.change(1, 5));
                    return prices.price(1);
                }));
            };

            prices.price(1);

            assertThat(afterWrite.join()).containsExactly(5);
        }
    }

    @Test
    void aCallAfterJCachesRemovalDoesNotWaitForAnOlderLoad() {
        try (App app = builder(caffeine).start()) {
            Pages pages = app.bean(Pages.class);

            String page = pages.standard(1, () -> {
                pages.remove(1);
                return elsewhere(() -> pages.standard(1, () -> "new"));
            });

            assertThat(page).isEqualTo("new");
        }
    }

    @Test
    void aReadWriteTransactionNeverWaits() {
        try (App app = builder(caffeine).start()) {
            Pages pages = app.bean(Pages.class);
            Supplier<String> writer =
                    () -> new TransactionTemplate(transactions).execute(status -> pages.page(1, () -> "own"));

            assertThat(pages.page(1, () -> elsewhere(writer))).isEqualTo("own");
        }
    }

    @Test
    void waitersStayUntilATransactionAwareManagerHasPut() {
        try (App app = builder(new TransactionAwareCacheManagerProxy(caffeine)).start()) {
            Pages pages = app.bean(Pages.class);
            TransactionTemplate readOnly = new TransactionTemplate(transactions);
            readOnly.setReadOnly(true);
            CompletableFuture<CompletableFuture<String>> waiter = new CompletableFuture<>();

            readOnly.executeWithoutResult(status -> {
                pages.page(1, () -> {
                    waiter.complete(Calls.async(() -> pages.page(1, () -> "waiter")));
                    app.awaitWaiters("pages", 1);
                    return "leader";
                });
                assertThat(app.meters("pages").flights()).isOne();
                assertThat(pages.page(1, () -> "leader")).isEqualTo("leader");
            });

            assertThat(waiter.join().join()).isEqualTo("leader");
            assertThat(app.calls("pages", "bypass")).isOne();
        }
    }

    @Test
    void aCoalescedResultStillFollowsThePartsBehindACacheableMethod() {
        try (App app = builder(caffeine).start()) {
            Pages pages = app.bean(Pages.class);
            pages.own(1, () -> pages.page(1, () -> pages.own(2, () -> "old")));

            app.stampede().evict("own", 2);

            assertThat(pages.own(1, () -> "new")).isEqualTo("new");
        }
    }

    @Test
    void withBothPropertiesItCoversTheMethodsThatStayWithSpring() {
        try (App app = CacheablePrices.served(database, Pages.class)
                .properties("stampede.spring-cache.coalesce=true")
                .bean("resolver", resolver())
                .start()) {
            var herd = Calls.herd(
                    HERD,
                    caller -> app.bean(Pages.class).resolved(1, () -> {
                        app.awaitWaiters("resolver", HERD - 1);
                        return "by " + caller;
                    }));

            assertThat(Calls.results(herd).stream().distinct()).hasSize(1);
            assertThat(app.bean(CacheablePrices.class).price(1))
                    .isNotSameAs(app.bean(CacheablePrices.class).price(1));
        }
    }

    @Test
    void startUpNamesAnAsynchronousMethodAndRefusesAnUnknownName(CapturedOutput output) {
        try (App app = builder(caffeine).start()) {
            assertThat(output).containsOnlyOnce("Pages.later(long) is not coalesced");
            assertThat(app.bean(Pages.class).page(1, () -> "page")).isEqualTo("page");
        }
        assertThatThrownBy(builder(caffeine).properties("stampede.caches.pagse.timeout=1s")::start)
                .hasStackTraceContaining("pagse");
    }

    /** A wait that should not happen outlasts the minute that {@link Calls} allows. */
    private App.Builder builder(CacheManager manager) {
        return CacheablePrices.with(database, Pages.class)
                .properties("stampede.spring-cache.coalesce=true", "stampede.defaults.timeout=10m")
                .bean("resolver", resolver())
                .customize(context -> context.registerBean(CacheManager.class, () -> manager))
                .customize(context -> context.registerBean(PlatformTransactionManager.class, () -> transactions));
    }

    private CacheStats stats(String name) {
        return ((CaffeineCache) caffeine.getCache(name)).getNativeCache().stats();
    }

    private static CacheResolver resolver() {
        CacheManager own = new ConcurrentMapCacheManager();
        return context -> List.of(own.getCache("made up"));
    }

    private static <T> T elsewhere(Supplier<T> call) {
        return Calls.async(call::get).join();
    }
}
