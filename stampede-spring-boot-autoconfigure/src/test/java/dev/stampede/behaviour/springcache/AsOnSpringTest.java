package dev.stampede.behaviour.springcache;

import static dev.stampede.testing.Tenancy.TENANT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.springcache.CacheablePrices.Database;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.util.unit.DataSize;
import reactor.core.publisher.Mono;

/** Where Stampede's own annotations have other rules, Spring's keep theirs. */
class AsOnSpringTest {

    private final Database database = new Database();
    private final App.Builder builder =
            CacheablePrices.served(database, Pages.class).properties("stampede.redis.timeout=30s");

    static class Pages {

        @Cacheable(cacheNames = "pages", key = "#id", unless = "#result.startsWith('private')")
        public String page(long id, Supplier<String> body) {
            return body.get();
        }

        @Cacheable("tenants")
        public CompletableFuture<String> future(long id) {
            return CompletableFuture.completedFuture(TENANT.get());
        }

        @Cacheable("tenants")
        public Mono<String> mono(long id) {
            return Mono.justOrEmpty(TENANT.get());
        }

        @Cacheable(cacheNames = "sizes", key = "#id")
        public List<DataSize> sizes(long id, AtomicInteger loads) {
            return List.of(DataSize.ofBytes(loads.incrementAndGet()));
        }
    }

    @Test
    void aWaiterIsNotGivenAResultThatUnlessRejects() {
        try (App app = builder.start()) {
            Pages pages = app.bean(Pages.class);
            CompletableFuture<CompletableFuture<String>> bob = new CompletableFuture<>();

            pages.page(1, () -> {
                bob.complete(Calls.async(() -> pages.page(1, () -> "private to Bob")));
                app.awaitWaiters("pages", 1);
                return "private to Alice";
            });

            assertThat(bob.join().join()).isEqualTo("private to Bob");
        }
    }

    @Test
    @UsesRedis
    void aWaiterWhoseTimeIsUpRunsTheMethod() {
        builder.properties("stampede.caches.pages.timeout=1s");
        try (RedisServer redis = RedisServer.start();
                App a = builder.redis(redis).start();
                App b = builder.properties("stampede.caches.pages.timeout=100ms")
                        .start()) {
            List<App> waiters = List.of(a, b);
            for (int i = 0; i < waiters.size(); i++) {
                long id = i;
                Pages other = waiters.get(i).bean(Pages.class);

                String page = a.bean(Pages.class)
                        .page(
                                id,
                                () -> Calls.async(() -> other.page(id, () -> "waiter"))
                                        .join());

                assertThat(page).isEqualTo("waiter");
            }
        }
    }

    @Test
    @UsesRedis
    void anAsynchronousMethodStartsOnItsCallersThreadWithRedisToo() {
        try (RedisServer redis = RedisServer.start();
                App app = builder.redis(redis).start()) {
            Pages pages = app.bean(Pages.class);
            app.awaitEvictionLog();

            var seen = Calls.async(() -> {
                TENANT.set("acme");
                return pages.future(1).join() + " " + pages.mono(2).block();
            });

            assertThat(seen.join()).isEqualTo("acme acme");
        }
    }

    @Test
    void aNumberOrAUuidAndItsTextEvictEachOther() {
        UUID id = UUID.randomUUID();
        try (App app = builder.start()) {
            CacheablePrices prices = app.bean(CacheablePrices.class);
            for (List<Object> pair : List.<List<Object>>of(
                    List.of(7L, "7"), List.of(-8, "-8"), List.of("9", 9), List.of(id, id.toString()))) {
                prices.priceFor(pair.get(0));
                int changed = database.price.incrementAndGet();

                prices.forget(pair.get(1));

                assertThat(prices.priceFor(pair.get(0))).containsExactly(changed);
            }
            prices.forget("07");
            assertThat(prices.priceFor(7L)).containsExactly(1);
        }
    }

    @Test
    void anEvictionIsRepeatedOutsideTheTransactionOfALibrary() {
        CompletableFuture<CacheablePrices> prices = new CompletableFuture<>();
        MethodInterceptor commitsLate = call -> {
            Object result = call.proceed();
            int uncommitted = database.price.getAndSet(0);
            Calls.async(() -> prices.join().price(1)).join();
            database.price.set(uncommitted);
            return result;
        };
        NameMatchMethodPointcutAdvisor library = new NameMatchMethodPointcutAdvisor(commitsLate);
        library.setMappedName("change");
        builder.bean("library", new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (name.equals("prices")) {
                    ((Advised) bean).addAdvisor(library);
                }
                return bean;
            }
        });
        try (App app = builder.start()) {
            prices.complete(app.bean(CacheablePrices.class));

            prices.join().change(1, 5);

            assertThat(prices.join().price(1)).containsExactly(5);
        }
    }

    @Test
    @UsesRedis
    void aDeclaredReturnTypeFromAnotherJarIsTrusted() {
        AtomicInteger loads = new AtomicInteger();
        try (RedisServer redis = RedisServer.start();
                App a = builder.redis(redis).start();
                App b = builder.start()) {
            assertThat(a.bean(Pages.class).sizes(1, loads))
                    .isEqualTo(b.bean(Pages.class).sizes(1, loads));
            assertThat(loads).hasValue(1);
        }
    }
}
