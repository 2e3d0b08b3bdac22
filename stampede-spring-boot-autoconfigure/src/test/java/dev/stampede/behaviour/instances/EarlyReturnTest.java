package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.instances.Database.Gate;
import dev.stampede.behaviour.instances.Deployment.Held;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.UsesRedis;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** A leader does not wait for Redis to store its result, and neither does any other call on its instance. */
@UsesRedis
class EarlyReturnTest {

    @AutoClose
    private final Deployment deployment = new Deployment();

    private final FaultProxy proxy = deployment.proxy();

    @Test
    void theLeaderReturnsBeforeItsResultIsStoredAndItsNextCallIsAHit() {
        Instance a = deployment.start(proxy);
        Held leader = deployment.hold(a, "a");
        proxy.hold(Direction.REQUESTS);

        assertThat(leader.finish()).isEqualTo(10);
        assertThat(a.price("a")).isEqualTo(10);
        proxy.heal();

        assertThat(a.calls("hit", "local")).isOne();
        assertThat(deployment.start().price("a")).isEqualTo(10);
        assertThat(deployment.database.loads("a")).isOne();
    }

    @Test
    void aLeaderThatReplacesAStaleValueNeverGetsThatAgain() {
        FakeTime time = new FakeTime();
        Instance a = deployment
                .with(time)
                .with("stampede.defaults.stale-while-revalidate=1h", "stampede.defaults.background-refresh=false")
                .start(proxy);
        a.store("a");
        deployment.redis.command("FLUSHALL");
        deployment.database.set("a", 11);
        time.advance(Duration.ofMinutes(61));
        Held leader = deployment.hold(a, "a");
        proxy.hold(Direction.REQUESTS);

        assertThat(List.of(leader.finish(), a.price("a"))).containsOnly(11);
        proxy.heal();
    }

    @Test
    void aLeaderThatAnotherHasTakenOverFromStillStores() {
        Instance a = deployment.with("stampede.defaults.timeout=300ms").start(proxy);
        Held slow = deployment.hold(a, "a");
        long loading = System.nanoTime();
        App.eventually(() -> assertThat(System.nanoTime() - loading)
                .isGreaterThan(Duration.ofSeconds(1).toNanos()));
        Held second = deployment.hold(a, "a");
        proxy.hold(Direction.REQUESTS);

        assertThat(List.of(slow.finish(), a.price("a"))).containsOnly(10);
        proxy.heal();
        assertThat(a.calls("hit", "local")).isOne();
        second.finish();
    }

    @Test
    void aStoreThatThrowsAfterTheLeaderHasLeftStrandsNobody() {
        CompletableFuture<Void> store = new CompletableFuture<>();
        try (App app = App.with(Instance.Prices.class)
                .bean("database", deployment.database)
                .customize(context -> context.getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {
                    @Override
                    public Object postProcessAfterInitialization(Object bean, String name) {
                        return bean instanceof RemoteTier ? completingWith(store, RemoteTier.class, bean) : bean;
                    }
                }))
                .properties("stampede.redis.timeout=30s")
                .redis(deployment.redis)
                .start()) {
            Instance a = new Instance(app);
            App.eventually(() -> assertThat(app.bean(RemoteTier.class).isUp()).isTrue());
            assertThat(a.price("a")).isEqualTo(10);

            store.completeExceptionally(new OutOfMemoryError());

            assertThat(Calls.async(() -> a.price("a")))
                    .succeedsWithin(Duration.ofSeconds(20))
                    .isEqualTo(10);
        }
    }

    @Test
    void waitersAreReleasedBeforeRedisHasAnswered() {
        Instance a = deployment.start(proxy);
        Held leader = deployment.hold(a, "a");
        CompletableFuture<Integer> waiter = a.waitFor("a");
        proxy.hold(Direction.REQUESTS);

        assertThat(List.of(leader.finish(), waiter.join())).containsOnly(10);
        proxy.heal();
    }

    @Test
    void aRefreshReturnsOnlyOnceRedisHasItsResult() {
        Instance a = deployment.start(proxy);
        Gate gate = deployment.database.hold();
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
                case "open" -> completingWith(end, method.getReturnType(), result);
                case "complete" -> ((CompletableFuture<?>) result).thenCombine(end, (standings, nothing) -> standings);
                default -> result;
            };
        });
    }

    private static void assertStillRunning(CompletableFuture<Integer> call) {
        assertThat(call.copy()).failsWithin(Duration.ofMillis(200)).withThrowableOfType(TimeoutException.class);
    }
}
