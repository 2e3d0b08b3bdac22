package dev.stampede.behaviour.proxies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.testing.App;
import dev.stampede.testing.FakeTime;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.framework.ProxyFactoryBean;
import org.springframework.aop.framework.autoproxy.BeanNameAutoProxyCreator;
import org.springframework.aop.framework.autoproxy.DefaultAdvisorAutoProxyCreator;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Recover;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** Whatever else wraps a bean, Stampede's advice is there once, and all other advice runs for every caller. */
@ExtendWith(OutputCaptureExtension.class)
class ProxyChainsTest {

    public interface Prices<K> {
        int price(K id);

        void change(K id);
    }

    /** Every load returns a new number. */
    static class Shop implements Prices<Long> {
        private final AtomicInteger loads = new AtomicInteger();

        @Override
        @Coalesced(name = "prices", ttl = "1s", staleWhileRevalidate = "1s")
        public int price(Long id) {
            return loads.incrementAndGet();
        }

        @Override
        @CoalescedEvict(name = "prices")
        public void change(Long id) {}
    }

    /** Declares the annotations on the interface, where a JDK proxy's class shows them too. */
    public interface AnnotatedPrices extends Prices<Long> {
        @Override
        @Coalesced(name = "prices", ttl = "1s", staleWhileRevalidate = "1s")
        int price(Long id);
    }

    static class AnnotatedShop extends Shop implements AnnotatedPrices {}

    static class SecondCreator {
        @Bean
        static DefaultAdvisorAutoProxyCreator advisorCreator() {
            DefaultAdvisorAutoProxyCreator creator = new DefaultAdvisorAutoProxyCreator();
            creator.setProxyTargetClass(true);
            return creator;
        }
    }

    static class SecondJdkCreator {
        @Bean
        static DefaultAdvisorAutoProxyCreator advisorCreator() {
            return new DefaultAdvisorAutoProxyCreator();
        }
    }

    static class GuardOutside {
        @Bean
        static BeanNameAutoProxyCreator guardCreator() {
            BeanNameAutoProxyCreator creator = new BeanNameAutoProxyCreator();
            creator.setBeanNames("shop");
            creator.setInterceptorNames("guard");
            return creator;
        }
    }

    static class GuardInside {
        @Bean
        Prices<?> shop(MethodInterceptor guard) {
            return guarded(guard, factory -> factory.setProxyTargetClass(true));
        }
    }

    static class GuardInsideJdkProxy {
        @Bean
        Prices<?> shop(MethodInterceptor guard) {
            return guarded(guard, factory -> {});
        }
    }

    static class GuardInsideFrozenProxy {
        @Bean
        Prices<?> shop(MethodInterceptor guard) {
            return guarded(guard, factory -> {
                factory.setProxyTargetClass(true);
                factory.setFrozen(true);
            });
        }
    }

    static class GuardInAnotherBean {
        @Bean
        @Primary
        ProxyFactoryBean guarded(Shop shop, MethodInterceptor guard) {
            ProxyFactoryBean factory = new ProxyFactoryBean();
            factory.setTarget(shop);
            factory.setProxyTargetClass(true);
            factory.addAdvice(guard);
            return factory;
        }
    }

    @AutoConfiguration(afterName = "dev.stampede.autoconfigure.StampedeAutoConfiguration")
    static class GuardFromALaterStarter {
        @Bean
        static BeanPostProcessor lateGuard(@Lazy MethodInterceptor guard) {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    if (bean instanceof Prices<?> && bean instanceof Advised proxy) {
                        proxy.addAdvice(guard);
                    }
                    return bean;
                }
            };
        }
    }

    static class Hider implements BeanPostProcessor {
        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            return bean instanceof Prices<?>
                    ? Proxy.newProxyInstance(
                            getClass().getClassLoader(),
                            new Class<?>[] {Prices.class},
                            (proxy, method, args) -> AopUtils.invokeJoinpointUsingReflection(bean, method, args))
                    : bean;
        }
    }

    @Scope(proxyMode = ScopedProxyMode.TARGET_CLASS)
    static class ScopedShop extends Shop {}

    static class LazyProxy {
        @Bean(autowireCandidate = false)
        Customer customer(@Lazy Prices<Long> prices) {
            return new Customer(prices);
        }
    }

    record Customer(Prices<Long> prices) {}

    private final FakeTime time = new FakeTime();
    private volatile boolean denied;
    private final MethodInterceptor guard = invocation -> {
        if (denied && invocation.getMethod().getName().equals("price")) {
            throw new SecurityException("denied");
        }
        return invocation.proceed();
    };

    static Stream<Arguments> layers() {
        return Stream.of(true, false)
                .flatMap(subclass -> Stream.of(
                                List.of(Shop.class, SecondCreator.class),
                                List.of(Shop.class, SecondJdkCreator.class),
                                List.of(AnnotatedShop.class, SecondJdkCreator.class),
                                List.of(ScopedShop.class),
                                List.of(ScopedShop.class, SecondCreator.class))
                        .filter(beans -> subclass || !beans.contains(ScopedShop.class))
                        .map(beans -> Arguments.of(beans, subclass)));
    }

    @ParameterizedTest
    @MethodSource("layers")
    void aValueExpiresAsDeclaredUnderSeveralProxies(List<Class<?>> beans, boolean subclass) {
        try (App app = application(beans.toArray(Class<?>[]::new))
                .properties("spring.aop.proxy-target-class=" + subclass)
                .start()) {
            assertCachedOnce(app, prices(app));
        }
    }

    @Test
    void aValueExpiresAsDeclaredBehindALazyProxy() {
        try (App app =
                application(Shop.class, LazyProxy.class, SecondCreator.class).start()) {
            assertCachedOnce(
                    app, app.context().getBean("customer", Customer.class).prices());
        }
    }

    static Stream<List<Class<?>>> guards() {
        return Stream.of(
                List.of(Shop.class, GuardOutside.class),
                List.of(GuardInside.class),
                List.of(GuardInsideJdkProxy.class),
                List.of(Shop.class, GuardInAnotherBean.class));
    }

    @ParameterizedTest
    @MethodSource("guards")
    void adviceInAnotherProxyRunsOnAHit(List<Class<?>> beans) {
        try (App app = application(beans.toArray(Class<?>[]::new)).start()) {
            assertCachedOnce(app, prices(app));
            assertGuarded(prices(app));
        }
    }

    @Test
    void soDoesAdviceFromALaterPostProcessor() {
        try (App app = application(Shop.class)
                .autoConfigure(GuardFromALaterStarter.class)
                .start()) {
            assertCachedOnce(app, prices(app));
            assertGuarded(prices(app));
        }
    }

    @Test
    void aFrozenProxyRunsItsAdviceAndItsMethodForEveryCaller(CapturedOutput log) {
        try (App app = application(GuardInsideFrozenProxy.class).start()) {
            assertThat(List.of(prices(app).price(1L), prices(app).price(1L))).containsExactly(1, 2);
            assertGuarded(prices(app));
            assertThat(log.getAll()).containsOnlyOnce("Shop.price(Long) runs for every caller");
        }
    }

    @Test
    void aProxyThatAnotherWrapperHidesRunsItsMethodsAndEvicts(CapturedOutput log) {
        try (App app = application(Shop.class, Hider.class).start()) {
            var handle = app.stampede()
                    .handle("prices", Long.class, String.class)
                    .ttl(Duration.ofHours(1))
                    .build();
            handle.get(1L, id -> "old");

            assertThat(List.of(prices(app).price(1L), prices(app).price(1L))).containsExactly(1, 2);
            prices(app).change(1L);

            assertThat(handle.get(1L, id -> "new")).isEqualTo("new");
            assertThat(log.getAll()).containsOnlyOnce("Shop.price(Long) runs for every caller");
        }
    }

    @EnableAsync(proxyTargetClass = true)
    static class Background {
        private final AtomicInteger loads = new AtomicInteger();

        @Async
        @Coalesced(ttl = "1m")
        public CompletableFuture<String> load() {
            return CompletableFuture.completedFuture(
                    loads.incrementAndGet() + " on " + Thread.currentThread().getName());
        }
    }

    @Test
    void anAsyncMethodLoadsOnceOnItsExecutor() {
        try (App app = application(Background.class, SecondCreator.class).start()) {
            String first = app.bean(Background.class).load().join();
            assertThat(first).startsWith("1 on SimpleAsyncTaskExecutor");
            assertThat(app.bean(Background.class).load().join()).isEqualTo(first);
            assertThat(app.calls("background.load", "miss")).isEqualTo(1);
        }
    }

    /** Fails twice, and then works. */
    abstract static class Flaky {
        private final AtomicInteger attempts = new AtomicInteger();

        public abstract String load();

        String attempt() {
            int attempt = attempts.incrementAndGet();
            if (attempt < 3) {
                throw new IllegalStateException("down");
            }
            return "attempt " + attempt;
        }
    }

    @EnableResilientMethods(proxyTargetClass = true)
    static class FrameworkRetry extends Flaky {
        @Override
        @Retryable(delay = 1)
        @Coalesced(ttl = "1m")
        public String load() {
            return attempt();
        }
    }

    @EnableRetry(proxyTargetClass = true)
    static class SpringRetry extends Flaky {
        @Override
        @org.springframework.retry.annotation.Retryable(backoff = @Backoff(1))
        @Coalesced(ttl = "1m")
        public String load() {
            return attempt();
        }
    }

    @EnableRetry(proxyTargetClass = true)
    static class Recovering extends Flaky {
        @Override
        @org.springframework.retry.annotation.Retryable(maxAttempts = 2, backoff = @Backoff(1))
        @Coalesced(ttl = "1m")
        public String load() {
            return attempt();
        }

        @Recover
        public String recover(IllegalStateException failure) {
            return "fallback";
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {FrameworkRetry.class, SpringRetry.class})
    void aRetryReachesTheMethodAndItsSuccessIsStored(Class<?> bean) {
        try (App app = application(bean).start()) {
            Flaky flaky = app.bean(Flaky.class);
            assertThat(List.of(flaky.load(), flaky.load())).containsOnly("attempt 3");
        }
    }

    @Test
    void aRecoveryIsNotStored() {
        try (App app = application(Recovering.class).start()) {
            Flaky flaky = app.bean(Flaky.class);
            assertThat(List.of(flaky.load(), flaky.load(), flaky.load()))
                    .containsExactly("fallback", "attempt 3", "attempt 3");
        }
    }

    private App.Builder application(Class<?>... beans) {
        return App.with(beans).bean("time", time).bean("guard", guard);
    }

    /** Two layers of advice would refresh the outer entry from the inner one, and keep the old value. */
    private void assertCachedOnce(App app, Prices<Long> prices) {
        assertThat(List.of(prices.price(1L), prices.price(1L))).containsExactly(1, 1);
        assertThat(app.calls("prices", "miss")).isEqualTo(1);
        time.advance(Duration.ofMillis(1500));
        assertThat(prices.price(1L)).isEqualTo(1);
        app.awaitIdle();
        assertThat(prices.price(1L)).isEqualTo(2);
        prices.change(1L);
        assertThat(prices.price(1L)).isEqualTo(3);
    }

    private void assertGuarded(Prices<Long> prices) {
        denied = true;
        assertThatThrownBy(() -> prices.price(1L)).isInstanceOf(SecurityException.class);
    }

    @SuppressWarnings("unchecked")
    private static Prices<Long> prices(App app) {
        return app.bean(Prices.class);
    }

    private static Prices<?> guarded(MethodInterceptor guard, Consumer<ProxyFactory> settings) {
        ProxyFactory factory = new ProxyFactory(new Shop());
        factory.addAdvice(guard);
        settings.accept(factory);
        return (Prices<?>) factory.getProxy();
    }
}
