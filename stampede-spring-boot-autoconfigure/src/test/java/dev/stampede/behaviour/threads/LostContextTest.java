package dev.stampede.behaviour.threads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.KeyScope;
import dev.stampede.testing.App;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.core.task.TaskDecorator;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A tenant in a thread-local that nothing carries to another thread. */
@UsesRedis
class LostContextTest {

    private static RedisServer redis;

    /** Like many, it falls back to a default, so a load on the wrong thread would succeed with the wrong data. */
    public static class Tenant implements KeyScope {
        final ThreadLocal<String> name;
        final AtomicInteger version = new AtomicInteger();

        Tenant(ThreadLocal<String> name) {
            this.name = name;
        }

        @Override
        public String current() {
            return Objects.requireNonNullElse(name.get(), "default");
        }

        public int getVersion() {
            return version.get();
        }

        String load() {
            return current() + " " + version.get();
        }
    }

    static class Orders {
        private final Tenant tenant;

        Orders(Tenant tenant) {
            this.tenant = tenant;
        }

        @Coalesced(ttl = "10s", staleWhileRevalidate = "1h")
        public String blocking() {
            return tenant.load();
        }

        @Coalesced(key = "@tenant.current()", scoped = false, ttl = "10s", staleWhileRevalidate = "1h")
        public String keyed() {
            return tenant.load();
        }

        @Coalesced(ttl = "10s", staleWhileRevalidate = "1h")
        public CompletableFuture<String> future() {
            return CompletableFuture.completedFuture(tenant.load());
        }

        @Coalesced(ttl = "10s", staleWhileRevalidate = "1h")
        public Mono<String> mono() {
            return Mono.just(tenant.load());
        }

        @Coalesced(ttl = "10s", staleWhileRevalidate = "1h")
        public Mono<String> lazyMono() {
            return Mono.fromSupplier(tenant::load);
        }

        @Coalesced(key = "@tenant.current()", scoped = false, ttl = "10s")
        public Mono<String> keyedMono() {
            return Mono.just(tenant.load());
        }

        @Coalesced(condition = "@tenant.current() == 't1'", scoped = false, ttl = "10s")
        public CompletableFuture<String> conditional() {
            return CompletableFuture.completedFuture("for all");
        }

        @Coalesced(key = "1", ttl = "10s")
        public CompletableFuture<String> gated(CompletableFuture<?> gate) {
            String loaded = tenant.load();
            return gate.thenApply(open -> loaded);
        }

        @Coalesced(key = "T(org.springframework.context.i18n.LocaleContextHolder).locale", scoped = false, ttl = "10s")
        public CompletableFuture<String> localized() {
            return CompletableFuture.completedFuture(
                    LocaleContextHolder.getLocale().toString());
        }
    }

    static class Flags {
        @Coalesced(key = "@tenant.version", ttl = "10s")
        public CompletableFuture<String> keyed(CompletableFuture<String> load) {
            return load;
        }

        @Coalesced(key = "1", condition = "@tenant.version == 0", ttl = "10s")
        public CompletableFuture<String> conditional(CompletableFuture<String> load) {
            return load;
        }

        @Coalesced(key = "@tenant.version", ttl = "10s")
        public Mono<String> mono(CompletableFuture<String> load) {
            return Mono.fromFuture(load);
        }
    }

    private final FakeTime time = new FakeTime();

    @BeforeAll
    static void startRedis() {
        redis = RedisServer.start();
    }

    @AfterAll
    static void stopRedis() {
        redis.close();
    }

    @ParameterizedTest
    @CsvSource({"false,false", "false,true", "true,false", "true,true"})
    void noTenantGetsAnothersDataAndEachIsStillRefreshed(boolean inheritable, boolean distributed) {
        Tenant tenant = new Tenant(inheritable ? new InheritableThreadLocal<>() : new ThreadLocal<>());
        try (App app = start(tenant, distributed)) {
            Orders orders = app.bean(Orders.class);
            List<Supplier<String>> methods = List.of(
                    orders::blocking,
                    orders::keyed,
                    () -> orders.future().join(),
                    () -> orders.mono().block(),
                    () -> orders.lazyMono().block());
            for (int version = 0; version < 3; version++) {
                tenant.version.set(version);
                // Redis keeps its own time, so its copies have to go for the fake one to expire them.
                redis.command("FLUSHALL");
                time.advance(Duration.ofSeconds(11));
                for (String name : List.of("t1", "t2", "default")) {
                    tenant.name.set(name);
                    for (Supplier<String> method : methods) {
                        for (int call = 0; call < 2; call++) {
                            assertThat(method.get()).startsWith(name + " ");
                            app.awaitIdle();
                        }
                        assertThat(method.get()).isEqualTo(name + " " + version);
                    }
                }
            }
        } finally {
            tenant.name.remove();
        }
    }

    @Test
    void aMonoThatIsSubscribedWithoutItsTenantGivesItsOwnResult() {
        Tenant tenant = new Tenant(new ThreadLocal<>());
        try (App app = start(tenant, false)) {
            Orders orders = app.bean(Orders.class);
            for (Supplier<Mono<String>> method : List.<Supplier<Mono<String>>>of(orders::mono, orders::keyedMono)) {
                for (String name : List.of("default", "t1", "t2", "t1")) {
                    tenant.name.set(name);
                    assertThat(method.get()
                                    .subscribeOn(Schedulers.boundedElastic())
                                    .block())
                            .isEqualTo(name + " 0");
                }
            }
        }
    }

    @Test
    void aMonoWhoseEntryIsEvictedBeforeItIsSubscribedElsewhereGivesItsOwnResult() {
        Tenant tenant = new Tenant(new ThreadLocal<>());
        try (App app = start(tenant, false)) {
            tenant.name.set("t1");
            app.bean(Orders.class).mono().block();
            Mono<String> kept = app.bean(Orders.class).mono();
            app.stampede().evictAll("orders.mono");

            assertThat(kept.subscribeOn(Schedulers.boundedElastic()).block()).isEqualTo("t1 0");
        }
    }

    @Test
    void aCallThatWouldHaveToTakeOverWithoutItsTenantGivesItsOwnResult() {
        Tenant tenant = new Tenant(new ThreadLocal<>());
        try (App app = start(tenant, false)) {
            tenant.name.set("t1");
            CompletableFuture<Object> gate = new CompletableFuture<>();
            var unused = app.bean(Orders.class).gated(gate);
            CompletableFuture<String> second = app.bean(Orders.class).gated(CompletableFuture.completedFuture(""));

            gate.cancel(false);

            assertThat(second.join()).isEqualTo("t1 0");
        }
    }

    @Test
    void aCallWhoseKeyOrConditionChangesWhileItWaitsGivesItsOwnResult() {
        Tenant tenant = new Tenant(new ThreadLocal<>());
        try (App app = App.with(Flags.class).bean("tenant", tenant).start()) {
            Flags flags = app.bean(Flags.class);
            for (Function<CompletableFuture<String>, CompletableFuture<String>> method :
                    List.<Function<CompletableFuture<String>, CompletableFuture<String>>>of(
                            flags::keyed,
                            flags::conditional,
                            load -> flags.mono(load).toFuture())) {
                tenant.version.set(0);
                CompletableFuture<String> gate = new CompletableFuture<>();
                var unused = method.apply(gate);
                CompletableFuture<String> second = method.apply(CompletableFuture.completedFuture("own"));
                assertThat(second).isNotDone();

                tenant.version.set(1);
                gate.cancel(false);

                assertThat(second.join()).isEqualTo("own");
                tenant.version.set(0);
                assertThat(method.apply(CompletableFuture.completedFuture("new"))
                                .join())
                        .isEqualTo("new");
            }
        }
    }

    @Test
    void aLocaleFromAStaticGetterFailsNoCallEvenAfterOneInTheDefaultLocale() {
        try (App app = start(new Tenant(new ThreadLocal<>()), true)) {
            for (Locale locale : List.of(Locale.getDefault(), Locale.KOREA, Locale.ITALY)) {
                LocaleContextHolder.setLocale(locale);
                assertThat(app.bean(Orders.class).localized().join()).isEqualTo(locale.toString());
            }
        } finally {
            LocaleContextHolder.resetLocaleContext();
        }
    }

    @Test
    void aCallOnAnEventLoopRunsAloneUntilWorkersAreKnownToGetItsTenant() {
        Tenant tenant = new Tenant(new ThreadLocal<>());
        CompletableFuture<Void> returned = new CompletableFuture<>();
        TaskDecorator carrierThatWaitsForTheCall = task -> {
            String name = tenant.name.get();
            return () -> {
                returned.join();
                tenant.name.set(name);
                task.run();
            };
        };
        try (App app = application(tenant, true)
                .bean("carrier", carrierThatWaitsForTheCall)
                .start()) {
            Mono<String> onEventLoop = Mono.fromFuture(() -> {
                        tenant.name.set("t1");
                        return app.bean(Orders.class).future();
                    })
                    .subscribeOn(Schedulers.single());

            assertThat(onEventLoop.block()).isEqualTo("t1 0");
            returned.complete(null);

            App.eventually(() -> {
                onEventLoop.block();
                assertThat(app.calls("orders.future", "hit")).isPositive();
            });
        }
    }

    @Test
    void aConditionThatNeedsTheTenantFailsNoCall() {
        Tenant tenant = new Tenant(new ThreadLocal<>());
        try (App app = start(tenant, true)) {
            tenant.name.set("t1");
            assertThat(app.bean(Orders.class).conditional().join()).isEqualTo("for all");
        }
    }

    private App start(Tenant tenant, boolean distributed) {
        return application(tenant, distributed).start();
    }

    private App.Builder application(Tenant tenant, boolean distributed) {
        App.Builder builder = App.with(Orders.class).bean("tenant", tenant).bean("time", time);
        return distributed ? builder.redis(redis).properties("stampede.redis.timeout=10s") : builder;
    }
}
