package dev.stampede.testing;

import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultClientResources;
import java.time.Duration;
import java.util.Map;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration.LettuceClientConfigurationBuilder;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Something on loopback that an application can use as its Redis. */
public interface RedisEndpoint extends AutoCloseable {

    String HOST = "127.0.0.1";

    /** Lettuce's daemon threads, shared by all factories so that one is cheap to make. */
    ClientResources RESOURCES = DefaultClientResources.create();

    /** Returns the {@code spring.data.redis.*} properties that lead here. */
    Map<String, String> properties();

    /** Returns a new configuration that leads here. */
    RedisConfiguration configuration();

    /** Returns the properties as {@code name=value}, for a context runner. */
    default String[] propertyValues() {
        return properties().entrySet().stream().map(Object::toString).toArray(String[]::new);
    }

    /** Returns a started factory, which the caller destroys. */
    default LettuceConnectionFactory connectionFactory() {
        return connectionFactory(configuration(), LettuceClientConfiguration.builder());
    }

    /** Returns a started factory with settings of the caller's own, which the caller destroys. */
    static LettuceConnectionFactory connectionFactory(
            RedisConfiguration configuration, LettuceClientConfigurationBuilder client) {
        var factory = new LettuceConnectionFactory(
                configuration,
                client.clientResources(RESOURCES).shutdownTimeout(Duration.ZERO).build());
        factory.start();
        return factory;
    }

    @Override
    void close();
}
