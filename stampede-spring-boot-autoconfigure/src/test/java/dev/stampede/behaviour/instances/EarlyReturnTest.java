package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.instances.Database.Gate;
import dev.stampede.behaviour.instances.Shop.Held;
import dev.stampede.core.CallResult;
import dev.stampede.core.SharedTier;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** A leader does not wait for Redis to store its result, but its next call does. */
class EarlyReturnTest {

    @AutoClose
    private final Shop shop = new Shop();

    private final FaultProxy proxy = shop.proxy();

    @Test
    void theLeaderReturnsBeforeItsResultIsStoredAndItsNextCallIsAHit() {
        Instance a = shop.start(proxy);
        Held leader = shop.hold(a, "a");
        proxy.hold(Direction.REQUESTS);

        assertThat(leader.finish()).isEqualTo(10);
        assertThat(a.app().counts("prices").flights()).isOne();
        CompletableFuture<Integer> next = parked(() -> a.price("a"));
        proxy.heal();

        assertThat(next.join()).isEqualTo(10);
        assertThat(a.calls(CallResult.HIT_LOCAL)).isOne();
        assertThat(shop.start().price("a")).isEqualTo(10);
        assertThat(shop.database.loads("a")).isOne();
    }

    @Test
    void theNextCallDoesNotGetAResultThatAnUnheardEvictionHasVoided() {
        Instance a = shop.start(proxy);
        Held leader = shop.hold(a, "a");
        proxy.dropSubscriptions();
        shop.start().prices().change("a", 12);
        proxy.hold(Direction.REQUESTS);

        assertThat(leader.finish()).isEqualTo(10);
        CompletableFuture<Integer> next = parked(() -> a.price("a"));
        proxy.heal();

        assertThat(next.join()).isEqualTo(12);
    }

    @Test
    void aLeaderThatReplacesAStaleValueNeverGetsThatAgain() {
        FakeTime time = new FakeTime();
        Instance a = shop.with(time)
                .with("stampede.defaults.stale-while-revalidate=1h", "stampede.defaults.background-refresh=false")
                .start(proxy);
        a.store("a");
        shop.redis.command("FLUSHALL");
        shop.database.set("a", 11);
        time.advance(Duration.ofMinutes(61));
        Held leader = shop.hold(a, "a");
        proxy.hold(Direction.REQUESTS);

        leader.gate().open();

        assertStillRunning(leader.call());
        proxy.heal();
        assertThat(List.of(leader.call().join(), a.price("a"))).containsOnly(11);
    }

    @Test
    void aLeaderThatAnotherHasTakenOverFromWaitsForItsStore() {
        Instance a = shop.with("stampede.defaults.timeout=300ms").start(proxy);
        Held slow = shop.hold(a, "a");
        long loading = System.nanoTime();
        App.eventually(() -> assertThat(System.nanoTime() - loading)
                .isGreaterThan(Duration.ofSeconds(1).toNanos()));
        Held second = shop.hold(a, "a");
        proxy.hold(Direction.REQUESTS);

        slow.gate().open();

        assertStillRunning(slow.call());
        proxy.heal();
        assertThat(List.of(slow.call().join(), a.price("a"))).containsOnly(10);
        assertThat(a.calls(CallResult.HIT_LOCAL)).isOne();
        second.finish();
    }

    @Test
    void aStoreThatThrowsAfterTheLeaderHasLeftStrandsNobody() {
        CompletableFuture<Void> store = new CompletableFuture<>();
        try (App app = App.with(Instance.Prices.class)
                .bean("database", shop.database)
                .customize(context -> context.getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {
                    @Override
                    public Object postProcessAfterInitialization(Object bean, String name) {
                        return bean instanceof SharedTier ? completingWith(store, SharedTier.class, bean) : bean;
                    }
                }))
                .properties("stampede.redis.timeout=30s")
                .redis(shop.redis)
                .start()) {
            Instance a = new Instance(app);
            a.awaitRedis(true);
            assertThat(a.price("a")).isEqualTo(10);

            store.completeExceptionally(new OutOfMemoryError());

            assertThat(Calls.async(() -> a.price("a")))
                    .succeedsWithin(Duration.ofSeconds(20))
                    .isEqualTo(10);
        }
    }

    @Test
    void aLeaderWithWaitersStaysToWakeThem() {
        Instance a = shop.start(proxy);
        Held leader = shop.hold(a, "a");
        CompletableFuture<Integer> waiter = parked(() -> a.price("a"));
        proxy.hold(Direction.REQUESTS);

        leader.gate().open();

        assertStillRunning(leader.call());
        proxy.heal();
        assertThat(List.of(leader.call().join(), waiter.join())).containsOnly(10);
    }

    @Test
    void aRefreshReturnsOnlyOnceRedisHasItsResult() {
        Instance a = shop.start(proxy);
        Gate gate = shop.database.hold();
        CompletableFuture<Integer> refresh =
                Calls.async(() -> a.app().stampede().refresh(() -> a.price("a")));
        gate.awaitLoad();
        proxy.hold(Direction.REQUESTS);

        gate.open();

        assertStillRunning(refresh);
        proxy.heal();
        assertThat(refresh.join()).isEqualTo(10);
    }

    /** Wraps a part of the real tier, so that each complete step ends as a future does. */
    private static Object completingWith(CompletableFuture<Void> end, Class<?> type, Object real) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
            Object result = method.invoke(real, arguments);
            return switch (method.getName()) {
                case "open", "entries" -> completingWith(end, method.getReturnType(), result);
                case "complete" -> ((CompletableFuture<?>) result).thenCombine(end, (standings, nothing) -> standings);
                default -> result;
            };
        });
    }

    /** Starts a call, and returns once it waits or has ended. */
    private static CompletableFuture<Integer> parked(Callable<Integer> call) {
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        CompletableFuture<Integer> result = Calls.async(() -> {
            thread.complete(Thread.currentThread());
            return call.call();
        });
        App.eventually(() -> assertThat(thread.join().getState()).isNotIn(Thread.State.RUNNABLE, Thread.State.BLOCKED));
        return result;
    }

    private static void assertStillRunning(CompletableFuture<Integer> call) {
        assertThat(call.copy()).failsWithin(Duration.ofMillis(200)).withThrowableOfType(TimeoutException.class);
    }
}
