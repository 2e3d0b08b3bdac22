package dev.stampede.autoconfigure;

import dev.stampede.TimeSource;
import dev.stampede.aop.settings.Amounts;
import dev.stampede.aop.settings.SetupException;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.time.Scheduler;
import dev.stampede.redis.RedisSettings;
import dev.stampede.redis.RedisTier;
import dev.stampede.redis.transport.RedisClient;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Shares values and leases through the application's Redis, under {@code stampede.redis.enabled=true}. */
@AutoConfiguration
public final class StampedeRedisAutoConfiguration {

    StampedeRedisAutoConfiguration() {}

    /**
     * Started at once, so that calls made while other beans are created are shared too. It is null rather than
     * conditional, because AOT processing would fix a condition at build time and ignore the deployment's setting.
     */
    @Bean(initMethod = "start", destroyMethod = "stop")
    @Nullable
    RemoteTier stampedeSharedTier(
            StampedeProperties properties,
            ObjectProvider<TimeSource> time,
            Environment environment,
            BeanFactory beans) {
        if (!Enabled.withRedis(environment)) {
            return null;
        }
        ClassLoader loader = getClass().getClassLoader();
        if (!ClassUtils.isPresent("org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory", loader)
                || !ClassUtils.isPresent("io.lettuce.core.RedisClient", loader)) {
            throw new SetupException(
                    "stampede.redis.enabled is true, but Spring Data Redis with Lettuce is not on the classpath.",
                    "Add org.springframework.boot:spring-boot-starter-data-redis, without excluding lettuce-core.");
        }
        return Lettuce.tier(
                beans, settings(properties.redis(), environment, beans), StampedeAutoConfiguration.time(time));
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

    /** Loaded only once Lettuce is known to be there. */
    private static final class Lettuce {

        static RemoteTier tier(BeanFactory beans, RedisSettings settings, TimeSource time) {
            LettuceConnectionFactory factory =
                    beans.getBeanProvider(LettuceConnectionFactory.class).getIfUnique();
            if (factory == null) {
                throw new SetupException(
                        "stampede.redis.enabled is true, but there is not exactly one LettuceConnectionFactory bean.",
                        "Add org.springframework.boot:spring-boot-starter-data-redis and leave spring.data.redis.client-type"
                                + " at lettuce; of several factories, mark one @Primary.");
            }
            return new RedisTier(
                    new RedisClient(factory, settings.timeout()), settings, time, beans.getBean(Scheduler.class));
        }
    }
}
