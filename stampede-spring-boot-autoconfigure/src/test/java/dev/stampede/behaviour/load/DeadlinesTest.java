package dev.stampede.behaviour.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.StampedeTimeoutException;
import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Origin;
import dev.stampede.core.remote.RemoteRegion.Stored;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.store.Deadlines;
import dev.stampede.core.time.Scheduler;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import dev.stampede.value.copy.CopyFailedException;
import dev.stampede.value.copy.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** A wait ends although whatever it depends on is stuck. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DeadlinesTest {

    static class Items {
        @Coalesced(name = "items", key = "#id", ttl = "1h")
        public CompletableFuture<String> item(long id, CompletableFuture<String> load) {
            return load;
        }
    }

    private static final CompletableFuture<String> LOADED = CompletableFuture.completedFuture("loaded");

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void aWaitForAFlightOrAPermitTimesOutWhileEveryWorkerIsBlocked(long id) {
        CompletableFuture<String> stuck = new CompletableFuture<>();
        try (App app = App.with(Items.class)
                .properties("stampede.defaults.timeout=2s", "stampede.defaults.max-concurrent-loads=1")
                .start()) {
            try {
                for (int task = 0; task < 300; task++) {
                    app.bean(Scheduler.class).execute(stuck::join);
                }
                var unused = app.bean(Items.class).item(1, stuck);

                assertThatThrownBy(app.bean(Items.class).item(id, LOADED)::join)
                        .hasCauseInstanceOf(StampedeTimeoutException.class);
            } finally {
                stuck.complete("late");
            }
        }
    }

    @Test
    @UsesRedis
    void aRemoteTierThatKeepsOfferingUnreadableValuesCostsOneLoad() {
        assertLoadsDespite(() -> null);
    }

    @Test
    @UsesRedis
    void aValueOfTheRemoteTierThatCannotBeCopiedCostsOneLoad() throws Exception {
        Snapshot fragile = Snapshot.take(new Fragile(new ArrayList<>(List.of("part"))));
        Fragile.broken = true;
        try {
            assertThatThrownBy(fragile::get).isInstanceOf(CopyFailedException.class);
            assertLoadsDespite(() -> fragile);
        } finally {
            Fragile.broken = false;
        }
    }

    record Fragile(List<String> parts) {
        static volatile boolean broken;

        Fragile {
            if (broken) {
                throw new IllegalStateException("refused");
            }
        }
    }

    private static void assertLoadsDespite(Supplier<Snapshot> decoder) {
        try (RedisServer redis = RedisServer.start();
                App app = App.with(Items.class)
                        .redis(redis)
                        .customize(context -> context.getBeanFactory().addBeanPostProcessor(new Unreadable(decoder)))
                        .start()) {
            assertThat(app.bean(Items.class).item(1, LOADED).join()).isEqualTo("loaded");
        }
    }

    /** Makes the tier answer every request for a value with a new one that is of no use. */
    private static final class Unreadable implements BeanPostProcessor {
        private final AtomicLong versions = new AtomicLong();
        private final Supplier<Snapshot> decoder;

        Unreadable(Supplier<Snapshot> decoder) {
            this.decoder = decoder;
        }

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            return bean instanceof RemoteTier ? replacing(bean, "open", this::offeringNonsense) : bean;
        }

        private Object offeringNonsense(MethodInvocation open) throws Throwable {
            return replacing(open.proceed(), "acquire", acquire -> {
                Origin origin = new Origin(Long.MAX_VALUE, Dependencies.NONE);
                long later = System.nanoTime() + TimeUnit.HOURS.toNanos(1);
                Deadlines fresh = new Deadlines(later, later, later, later);
                Stored value = new Stored(versions.incrementAndGet(), origin, fresh, decoder);
                return CompletableFuture.completedFuture(List.of(new AcquireResult.Found(value)));
            });
        }

        private static Object replacing(Object target, String method, MethodInterceptor replacement) {
            ProxyFactory proxy = new ProxyFactory(target);
            proxy.addAdvice((MethodInterceptor)
                    call -> call.getMethod().getName().equals(method) ? replacement.invoke(call) : call.proceed());
            return proxy.getProxy();
        }
    }
}
