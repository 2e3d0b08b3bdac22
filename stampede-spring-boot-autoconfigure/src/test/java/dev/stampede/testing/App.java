package dev.stampede.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.stampede.Stampede;
import dev.stampede.autoconfigure.StampedeAutoConfiguration;
import dev.stampede.core.Engine;
import dev.stampede.core.NamedCache;
import dev.stampede.metrics.Report;
import dev.stampede.metrics.StampedeEndpoint;
import dev.stampede.redis.RedisTier;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.util.ClassUtils;

/** One instance of an application with Stampede. Closing it checks that no flight, waiter or lease is left. */
public final class App implements AutoCloseable {

    private final ConfigurableApplicationContext context;
    private MeterRegistry registry;

    private App(ConfigurableApplicationContext context) {
        this.context = context;
    }

    /** Wraps an application that the test has started in another way. */
    public static App of(ConfigurableApplicationContext context) {
        return new App(context);
    }

    /** Starts to describe an application with these beans or configurations, each named after its simple name. */
    public static Builder with(Class<?>... beans) {
        return new Builder(beans);
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public ConfigurableApplicationContext context() {
        return context;
    }

    public Stampede stampede() {
        return bean(Stampede.class);
    }

    /** Returns what the Actuator endpoint shows, whether or not the application exposes it. */
    public Report report() {
        return new StampedeEndpoint(bean(Engine.class), null).report();
    }

    public Report.Name report(String name) {
        Map<String, Report.Name> names = report().names();
        assertThat(names).containsKey(name);
        return names.get(name);
    }

    /** Returns the settings that the endpoint shows for the first method or handle of a name. */
    public Map<String, Object> settings(String name) {
        return report(name).methods().get(0).settings();
    }

    public Meters meters(String name) {
        return new Meters(registry(), name);
    }

    /** Returns the number of calls with a value of the {@code result} tag, from any tier. */
    public long calls(String name, String result) {
        return meters(name).calls(result);
    }

    /** Binds the meters only when a test asks for one, so that the other tests run as an application without metrics. */
    private synchronized MeterRegistry registry() {
        if (registry == null) {
            registry = new SimpleMeterRegistry();
            context.getBean("stampedeMetrics", MeterBinder.class).bindTo(registry);
        }
        return registry;
    }

    public boolean isRedisUp() {
        return registry().get("stampede.redis.up").gauge().value() == 1;
    }

    public long mastersUp() {
        return (long) registry()
                .get("stampede.redis.masters")
                .tag("state", "up")
                .gauge()
                .value();
    }

    /** Returns the number of Redis steps that have failed or timed out. */
    public long redisErrors() {
        return (long) registry().get("stampede.redis.errors").functionCounter().count();
    }

    public void awaitRedis() {
        eventually(() -> assertThat(isRedisUp()).as("Redis is up").isTrue());
    }

    /** Waits until this instance has read the eviction log in Redis. */
    public void awaitEvictionLog() {
        eventually(() -> assertThat(
                        registry().get("stampede.redis.log.age").gauge().value())
                .isNotNaN());
    }

    public void awaitWaiters(String name, int waiters) {
        eventually(() -> assertThat(meters(name).waiters()).as("waiters").isEqualTo(waiters));
    }

    /** Waits until background refreshes and all other flights have ended. */
    public void awaitIdle() {
        Engine engine = bean(Engine.class);
        eventually(() -> {
            for (NamedCache cache : engine.caches()) {
                assertThat(cache.counts().flights())
                        .as("flights of %s", cache.name())
                        .isZero();
                assertThat(cache.counts().waiters())
                        .as("waiters of %s", cache.name())
                        .isZero();
            }
            if (engine.tier() instanceof RedisTier redis) {
                assertThat(redis.leases()).as("leases").isZero();
            }
        });
    }

    /** Retries an assertion until it holds, for up to 20 seconds. */
    public static void eventually(Runnable assertion) {
        await().atMost(Duration.ofSeconds(20))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .untilAsserted(assertion::run);
    }

    @Override
    public void close() {
        try (context) {
            if (context.isActive()) {
                awaitIdle();
            }
        }
    }

    /** Describes an application. It can start any number of instances. */
    public static final class Builder {

        /** Sorting auto-configurations reads their class files, so each list is sorted once. */
        private static final Map<List<Class<?>>, Class<?>[]> SORTED = new ConcurrentHashMap<>();

        private final List<Consumer<AnnotationConfigApplicationContext>> steps = new ArrayList<>();
        private final Map<String, String> properties = new HashMap<>(Map.of("spring.application.name", "test"));
        private final List<Class<?>> autoConfigurations =
                new ArrayList<>(List.of(AopAutoConfiguration.class, PropertyPlaceholderAutoConfiguration.class));

        private Builder(Class<?>... beans) {
            for (Class<?> bean : beans) {
                steps.add(context -> context.registerBean(ClassUtils.getShortNameAsProperty(bean), bean));
            }
            ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                    .filter(name -> name.startsWith(StampedeAutoConfiguration.class.getPackageName()))
                    .forEach(name -> autoConfigurations.add(ClassUtils.resolveClassName(name, null)));
        }

        /** Adds properties written as {@code key=value}. */
        public Builder properties(String... pairs) {
            for (String pair : pairs) {
                String[] parts = pair.split("=", 2);
                properties.put(parts[0], parts[1]);
            }
            return this;
        }

        /** Adds an object that all instances have, such as the stand-in for their database. */
        public Builder bean(String name, Object bean) {
            return customize(context -> context.getBeanFactory().registerSingleton(name, bean));
        }

        public Builder autoConfigure(Class<?>... classes) {
            autoConfigurations.addAll(List.of(classes));
            return this;
        }

        public Builder customize(Consumer<AnnotationConfigApplicationContext> step) {
            steps.add(step);
            return this;
        }

        /** Turns Redis on, or with a second call moves later instances to another endpoint. */
        public Builder redis(RedisEndpoint redis) {
            properties.putAll(redis.properties());
            return properties("stampede.redis.enabled=true").autoConfigure(DataRedisAutoConfiguration.class);
        }

        public App start() {
            AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
            TestPropertyValues.of(properties).applyTo(context);
            AutoConfigurationPackages.register(context, "dev.stampede");
            steps.forEach(step -> step.accept(context));
            context.register(SORTED.computeIfAbsent(List.copyOf(autoConfigurations), Builder::sort));
            context.refresh();
            return new App(context);
        }

        private static Class<?>[] sort(List<Class<?>> autoConfigurations) {
            return Configurations.getClasses(AutoConfigurations.of(autoConfigurations.toArray(Class<?>[]::new)));
        }
    }
}
