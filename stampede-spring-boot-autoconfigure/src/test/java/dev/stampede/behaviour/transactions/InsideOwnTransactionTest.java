package dev.stampede.behaviour.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

/** An unordered aspect runs inside a method's transaction, and so Stampede has to as well. */
class InsideOwnTransactionTest {

    private static final ThreadLocal<String> USER = ThreadLocal.withInitial(() -> "nobody");

    @Aspect
    static class Aspects {
        @Around("execution(* tailored(..))")
        public Object tailor(ProceedingJoinPoint call) throws Throwable {
            return call.proceed() + " for " + USER.get();
        }

        @Around("execution(* withFallback*(..))")
        public Object fallBack(ProceedingJoinPoint call) throws Throwable {
            try {
                return call.proceed();
            } catch (IllegalStateException e) {
                return "fallback";
            }
        }
    }

    @Transactional(readOnly = true)
    static class Reports {
        private final Library library;

        Reports(Library library) {
            this.library = library;
        }

        @Coalesced(name = "reports", ttl = "1h")
        public String tailored() {
            return load();
        }

        @Coalesced(ttl = "1h")
        @Transactional
        public String withFallback() {
            if (library.loads.compareAndSet(0, 1)) {
                throw new IllegalStateException("down");
            }
            return load();
        }

        @Coalesced(ttl = "1s", staleWhileRevalidate = "1h")
        public String withFallbackAndRefresh() {
            return load();
        }

        @Coalesced(ttl = "1s", staleWhileRevalidate = "1h")
        @Transactional
        public String withFallbackAndRefreshReadWrite() {
            return load();
        }

        @Coalesced(ttl = "1h")
        public CompletableFuture<String> withFallbackLater() {
            return CompletableFuture.completedFuture(load());
        }

        @Coalesced(name = "monthly", ttl = "1h")
        public Mono<String> withFallbackOnSubscription() {
            return Mono.just(load());
        }

        private String load() {
            int load = library.loads.incrementAndGet();
            library.gate.join();
            return (TransactionSynchronizationManager.isActualTransactionActive() ? "report " : "no transaction ")
                    + load;
        }
    }

    private final Library library = new Library();
    private final App.Builder application = App.with(
                    Library.Pool.class, Library.Jdbc.class, Aspects.class, Reports.class)
            .bean("library", library);

    @Test
    void theAspectTailorsOneLoadForEachCaller() {
        try (App app = application.start()) {
            library.gate = new CompletableFuture<>();
            List<CompletableFuture<String>> herd = Calls.herd(3, n -> {
                USER.set("user " + n);
                try {
                    return app.bean(Reports.class).tailored();
                } finally {
                    USER.remove();
                }
            });
            app.awaitWaiters("reports", 2);
            library.gate.complete(null);

            assertThat(Calls.results(herd))
                    .containsExactly("report 1 for user 0", "report 1 for user 1", "report 1 for user 2");
            assertThat(app.bean(Reports.class).tailored()).isEqualTo("report 1 for nobody");
        }
    }

    @Test
    void itsFallbackIsNotStored() {
        try (App app = application.start()) {
            Reports reports = app.bean(Reports.class);
            assertThat(List.of(reports.withFallback(), reports.withFallback(), reports.withFallback()))
                    .containsExactly("fallback", "report 2", "report 2");
        }
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, false", "false, true"})
    @UsesRedis
    void aStaleEntryIsRefreshedInTheTransaction(boolean readOnly, boolean distributed) {
        FakeTime time = new FakeTime();
        application.bean("time", time);
        try (RedisServer redis = distributed ? RedisServer.start() : null;
                App app = (distributed ? application.redis(redis) : application).start()) {
            Reports reports = app.bean(Reports.class);
            Supplier<String> call =
                    readOnly ? reports::withFallbackAndRefresh : reports::withFallbackAndRefreshReadWrite;
            assertThat(call.get()).isEqualTo("report 1");
            app.awaitIdle();
            time.advance(Duration.ofSeconds(2));

            App.eventually(() -> assertThat(call.get()).isEqualTo("report 2"));
            app.awaitIdle();
            assertThat(call.get()).isEqualTo("report 2");
        }
    }

    @Test
    @UsesRedis
    void aFutureMethodRunsInTheTransactionWithRedisOn() {
        try (RedisServer redis = RedisServer.start();
                App app = application.redis(redis).start()) {
            assertThat(app.bean(Reports.class).withFallbackLater().join()).isEqualTo("report 1");
        }
    }

    @Test
    void aMonoMethodRunsInItsBlockingTransaction() {
        try (App app = application.start()) {
            assertThat(app.bean(Reports.class).withFallbackOnSubscription().block())
                    .isEqualTo("report 1");
        }
    }

    static class Dashboard {
        @Coalesced(key = "1", ttl = "1h")
        public Mono<String> page(Supplier<Mono<String>> part) {
            // The part is assembled where no thread knows of this load, as on an HTTP client's thread.
            return Mono.fromFuture(CompletableFuture.supplyAsync(part, task -> new Thread(task).start()))
                    .flatMap(report -> report);
        }
    }

    @Test
    void aMonoInItsBlockingTransactionIsAPartOfTheLoadThatSubscribesToIt() {
        try (App app = App.with(Library.Pool.class, Library.Jdbc.class, Aspects.class, Reports.class, Dashboard.class)
                .bean("library", library)
                .start()) {
            Supplier<String> page = () -> app.bean(Dashboard.class)
                    .page(app.bean(Reports.class)::withFallbackOnSubscription)
                    .block();
            assertThat(List.of(page.get(), page.get())).containsOnly("report 1");

            app.stampede().evictAll("monthly");

            assertThat(page.get()).isEqualTo("report 2");
        }
    }
}
