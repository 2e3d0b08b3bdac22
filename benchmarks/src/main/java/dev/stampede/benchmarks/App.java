package dev.stampede.benchmarks;

import dev.stampede.testing.RedisEndpoint;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A Spring Boot application in which one library is enabled. It lives as long as the JVM. */
record App(Library library, ConfigurableApplicationContext context) {

    static final Duration TTL = Duration.ofHours(1);
    private static final Map<Object, App> STARTED = new HashMap<>();

    // Redisson and JetCache do not trace each Redis command, so Boot's Lettuce client does not either.
    @EnableAutoConfiguration(
            excludeName =
                    "org.springframework.boot.data.redis.autoconfigure.observation.LettuceObservationAutoConfiguration")
    static class Boot {}

    /** Returns the application without Redis that has a {@link Shop} and these other beans. */
    static App local(Library library, Class<?>... others) {
        List<Class<?>> beans = new ArrayList<>(List.of(others));
        beans.add(Shop.class);
        return STARTED.computeIfAbsent(
                List.of(library, beans),
                key -> start(library, beans, Map.of("stampede.caches.missed.max-memory", "2MB"))
                        .metered());
    }

    /** Returns the {@link Orders} of one of several instances on this JVM's Redis. */
    static Orders orders(Library library, int instance) {
        return STARTED.computeIfAbsent(List.of(library, instance), key -> on(Redis.server(), library))
                .bean(Orders.class);
    }

    /** Starts an application that has {@link Orders}, these other beans and a Redis. */
    static App on(RedisEndpoint redis, Library library, Class<?>... others) {
        Map<String, Object> properties = new HashMap<>(redis.properties());
        properties.put("stampede.redis.enabled", library == Library.STAMPEDE);
        List<Class<?>> beans = new ArrayList<>(List.of(others));
        beans.add(Orders.class);
        return start(library, beans, properties).metered();
    }

    static App start(Library library, List<Class<?>> beans, Map<String, Object> properties) {
        boolean redis = properties.containsKey("spring.data.redis.port");
        return new App(
                library,
                new SpringApplicationBuilder(Boot.class)
                        .sources(Peers.configuration(library, redis))
                        .sources(beans.toArray(Class<?>[]::new))
                        .properties(properties)
                        .properties(
                                "spring.application.name=benchmarks",
                                "spring.main.banner-mode=off",
                                "spring.data.redis.repositories.enabled=false",
                                "logging.level.root=warn",
                                "logging.level.io.lettuce=error",
                                "logging.level.org.redisson.eviction=off",
                                "logging.level.org.springframework.context.support=error",
                                "stampede.enabled=" + (library == Library.STAMPEDE),
                                "stampede.defaults.ttl=" + TTL)
                        .registerShutdownHook(false)
                        .run());
    }

    /** Throws unless the library's meters are bound. JetCache has statistics of its own instead. */
    private App metered() {
        if (library != Library.JETCACHE) {
            meter(library == Library.STAMPEDE ? "stampede.calls" : "cache.gets");
        }
        return this;
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    /** Returns the sum of the meters with this name and these tags. */
    double meter(String name, String... tags) {
        return bean(MeterRegistry.class).get(name).tags(tags).meters().stream()
                .flatMap(meter -> StreamSupport.stream(meter.measure().spliterator(), false))
                .mapToDouble(measurement -> measurement.getValue())
                .sum();
    }
}
