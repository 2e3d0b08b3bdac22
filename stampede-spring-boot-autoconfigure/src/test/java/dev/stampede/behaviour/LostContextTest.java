package dev.stampede.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.KeyScope;
import dev.stampede.StampedeException;
import dev.stampede.testing.App;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A tenant in a thread-local that nothing carries to another thread. */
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
    void aMonoThatIsSubscribedWithoutItsTenantFailsOnceAndThenBypasses() {
        Tenant tenant = new Tenant(new ThreadLocal<>());
        try (App app = start(tenant, false)) {
            Orders orders = app.bean(Orders.class);
            tenant.name.set("t1");
            for (Supplier<Mono<String>> method : List.<Supplier<Mono<String>>>of(orders::mono, orders::keyedMono)) {
                Supplier<String> elsewhere = () ->
                        method.get().subscribeOn(Schedulers.boundedElastic()).block();
                assertThatThrownBy(elsewhere::get)
                        .isInstanceOf(StampedeException.class)
                        .hasMessageContaining("TaskDecorator");
                assertThat(elsewhere.get()).isEqualTo("t1 0");
            }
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
        App.Builder builder = App.with(Orders.class).bean("tenant", tenant).bean("time", time);
        return (distributed ? builder.redis(redis).properties("stampede.redis.timeout=10s") : builder).start();
    }
}
