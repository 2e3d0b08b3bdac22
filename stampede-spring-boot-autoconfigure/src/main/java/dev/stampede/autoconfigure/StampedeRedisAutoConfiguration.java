package dev.stampede.autoconfigure;

import dev.stampede.TimeSource;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.time.Scheduler;
import dev.stampede.redis.RedisSettings;
import dev.stampede.redis.RedisTier;
import dev.stampede.redis.transport.Endpoint;
import dev.stampede.redis.transport.EndpointFinder;
import dev.stampede.redis.transport.RedisTransport;
import dev.stampede.spring.settings.Amounts;
import dev.stampede.spring.settings.Classpath;
import dev.stampede.spring.settings.SetupException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.annotation.Bean;
import org.springframework.core.SpringProperties;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Shares values and leases through the application's Redis, under {@code stampede.redis.enabled=true}. */
@AutoConfiguration
public final class StampedeRedisAutoConfiguration {

    StampedeRedisAutoConfiguration() {}

    /**
     * Started at once, so that calls made while other beans are created are shared too. It is null rather than
     * conditional, because AOT processing would fix a condition at build time and ignore the deployment's setting.
     */
    @Bean(destroyMethod = "stop")
    @Nullable
    RemoteTier stampedeSharedTier(
            StampedeProperties properties,
            ObjectProvider<TimeSource> time,
            Environment environment,
            ConfigurableListableBeanFactory beans) {
        if (!Enabled.withRedis(environment)) {
            return null;
        }
        requireLibraries();
        RedisSettings settings = settings(properties.redis(), environment, beans);
        Endpoint endpoint = new EndpointFinder(beans, environment, SetupException::new).find();
        RemoteTier tier = new RedisTier(
                new RedisTransport(endpoint, settings.timeout()),
                settings,
                StampedeAutoConfiguration.time(time),
                beans.getBean(Scheduler.class));
        // A checkpoint allows no open socket. The engine starts the tier after the restore.
        if (!"onRefresh".equalsIgnoreCase(SpringProperties.getProperty("spring.context.checkpoint"))) {
            tier.start();
        }
        return tier;
    }

    private static void requireLibraries() {
        if (!Classpath.has("org.springframework.data.redis.connection.RedisConnectionFactory")) {
            throw new SetupException(
                    "stampede.redis.enabled is true, but Spring Data Redis is not on the classpath.",
                    "Add org.springframework.boot:spring-boot-starter-data-redis.");
        }
        if (!Classpath.has("io.lettuce.core.RedisClient")) {
            throw new SetupException(
                    "stampede.redis.enabled is true, but Lettuce, which Stampede connects with, is not on the classpath.",
                    "Add io.lettuce:lettuce-core. The application keeps its own client: for Jedis, also set"
                            + " spring.data.redis.client-type to jedis, or Boot would prefer Lettuce.");
        }
    }

    private static RedisSettings settings(StampedeProperties.Redis redis, Environment environment, BeanFactory beans) {
        String namespace = StringUtils.hasText(redis.namespace())
                ? redis.namespace()
                : environment.getProperty("spring.application.name");
        if (!StringUtils.hasText(namespace) || namespace.contains("${")) {
            throw new SetupException(
                    "stampede.redis.enabled is true, but there is no namespace to keep this application's keys apart.",
                    "Set spring.application.name or stampede.redis.namespace.");
        }
        List<String> trusted = new ArrayList<>(redis.trustedPackages());
        if (AutoConfigurationPackages.has(beans)) {
            trusted.addAll(AutoConfigurationPackages.get(beans));
        }
        return new RedisSettings(
                namespace,
                Amounts.positiveDuration("stampede.redis.timeout", redis.timeout()),
                Amounts.positiveDuration("stampede.redis.lease", redis.lease()),
                Amounts.positiveDuration("stampede.redis.recheck", redis.recheck()),
                Amounts.count("stampede.redis.log-size", redis.logSize(), 100, 10_000_000),
                (int) Math.min(Integer.MAX_VALUE, Amounts.bytes("stampede.redis.max-value-size", redis.maxValueSize())),
                trusted);
    }
}
