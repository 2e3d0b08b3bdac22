package dev.stampede.benchmarks;

import dev.stampede.testing.RedisEndpoint;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.StreamSupport;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A Spring Boot application in which one library is enabled. It lives as long as the JVM. */
record App(Library library, ConfigurableApplicationContext context) {

    static final Duration TTL = Duration.ofHours(1);
    private static final Map<Object, App> STARTED = new HashMap<>();

    /** What Stampede is told where it has this bean. */
    private static final Map<Class<?>, String> SETTINGS = Map.of(
            LocalMethods.class, "stampede.caches.missed.max-memory=2MB",
            RedisMethods.class, "stampede.caches.crowded.max-memory=256MB",
            Verified.class, "stampede.caches.verified.verify=1%",
            Unchanged.class, "stampede.spring-cache.enabled=true",
            Coalescing.class, "stampede.spring-cache.coalesce=true");

    // Redisson and JetCache do not trace each Redis command, so Boot's Lettuce client does not either.
    @EnableAutoConfiguration(
            excludeName =
                    "org.springframework.boot.data.redis.autoconfigure.observation.LettuceObservationAutoConfiguration")
    static class Boot {}

    /** Returns the application without Redis that has these beans. */
    static App local(Library library, Class<?>... beans) {
        return STARTED.computeIfAbsent(
                List.of(library, List.of(beans)),
                key -> start(library, List.of(beans), Map.of()).metered());
    }

    /** Returns one of several instances that have these beans and share this JVM's Redis. */
    static App instance(Library library, int number, Class<?>... beans) {
        return STARTED.computeIfAbsent(
                List.of(library, number, List.of(beans)), key -> on(Redis.server(), library, beans));
    }

    /** Starts an application that has these beans and a Redis. */
    static App on(RedisEndpoint redis, Library library, Class<?>... beans) {
        Map<String, Object> properties = new HashMap<>(redis.properties());
        properties.put("stampede.redis.enabled", library == Library.STAMPEDE);
        return start(library, List.of(beans), properties).metered();
    }

    static App start(Library library, List<Class<?>> beans, Map<String, Object> properties) {
        Peers.Setup setup = new Peers.Setup(library, beans, properties.containsKey("spring.data.redis.port"));
        String[] settings =
                beans.stream().map(SETTINGS::get).filter(Objects::nonNull).toArray(String[]::new);
        return new App(
                library,
                new SpringApplicationBuilder(Boot.class)
                        .sources(setup.configuration())
                        .sources(beans.toArray(Class<?>[]::new))
                        .initializers(context -> context.getBeanFactory().registerSingleton("setup", setup))
                        .properties(properties)
                        .properties(library == Library.STAMPEDE ? settings : new String[0])
                        .properties(
                                "spring.application.name=benchmarks",
                                "spring.main.banner-mode=off",
                                // Boot would otherwise take the Redis client on the class path for a shared cache.
                                "spring.cache.type=simple",
                                "spring.data.redis.repositories.enabled=false",
                                "logging.level.root=warn",
                                "logging.level.io.lettuce=error",
                                "logging.level.org.apache.fory=error",
                                "logging.level.org.hibernate=error",
                                "logging.level.org.redisson.eviction=off",
                                "logging.level.org.springframework.context.support=error",
                                "stampede.enabled=" + (library == Library.STAMPEDE),
                                "stampede.defaults.ttl=" + TTL)
                        .registerShutdownHook(false)
                        .run());
    }

    /** Throws unless the library's meters are bound. JetCache has statistics of its own instead. */
    private App metered() {
        if (library.family() != Library.JETCACHE) {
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
