package dev.stampede.redis.transport;

import io.lettuce.core.codec.RedisCodec;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Finds the application's Redis through public APIs: the getters of its connection factory if that is Lettuce's or
 * Jedis's, and otherwise a {@link RedisConfiguration} bean or Boot's connection details.
 */
public final class EndpointFinder {

    /** What Spring's getters answer when they were given no address. */
    private static final Address DEFAULT_ADDRESS = new Address("localhost", 6379);

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final BiFunction<String, String, RuntimeException> mistake;

    /**
     * Creates a finder.
     *
     * @param mistake makes the exception that stops start-up, from a problem and its fix
     */
    public EndpointFinder(
            ConfigurableListableBeanFactory beans,
            Environment environment,
            BiFunction<String, String, RuntimeException> mistake) {
        this.beans = beans;
        this.environment = environment;
        this.mistake = mistake;
    }

    public Endpoint find() {
        Object factory = factory();
        if (factory instanceof LettuceConnectionFactory lettuce) {
            return ofLettuce(lettuce);
        }
        BootDetails details = BootDetails.find(beans);
        SslBundle bundle = details == null ? null : details.sslBundle();
        if (factory instanceof JedisConnectionFactory jedis) {
            return ofJedis(jedis, bundle);
        }
        RedisConfiguration servers = declaredServers();
        boolean tlsUrl = environment.getProperty("spring.data.redis.url", "").startsWith("rediss:");
        Endpoint endpoint = servers == null ? null : new Endpoint(servers, BootDetails.client(tlsUrl, bundle));
        if (endpoint == null || isUnset(endpoint)) {
            throw mistake.apply(
                    "stampede.redis.enabled is true, but " + factory.getClass().getSimpleName()
                            + " does not tell where Redis is.",
                    "Set spring.data.redis.host, or the sentinel or cluster properties, to the Redis that it uses.");
        }
        return endpoint;
    }

    /** Of several factories this takes the only one of Lettuce's, or else the primary one. */
    private Object factory() {
        var factories = beans.getBeanProvider(RedisConnectionFactory.class);
        List<Object> lettuce = factories.stream()
                .map(EndpointFinder::withoutProxies)
                .filter(LettuceConnectionFactory.class::isInstance)
                .toList();
        Object factory = lettuce.size() == 1 ? lettuce.get(0) : factories.getIfUnique();
        if (factory == null) {
            throw mistake.apply(
                    "stampede.redis.enabled is true, but there is not exactly one RedisConnectionFactory bean.",
                    "Add org.springframework.boot:spring-boot-starter-data-redis; of several factories, mark one @Primary.");
        }
        return withoutProxies(factory);
    }

    private static Object withoutProxies(Object bean) {
        Object target = AopProxyUtils.getSingletonTarget(bean);
        return target == null ? bean : withoutProxies(target);
    }

    /**
     * A factory that was given a plain {@link RedisConfiguration} hides two things: a static list of nodes, for which it
     * answers the default address, and the user name of a standalone server.
     */
    private Endpoint ofLettuce(LettuceConnectionFactory factory) {
        Endpoint told = Endpoint.of(factory);
        if (!(told.servers() instanceof RedisStandaloneConfiguration server)) {
            return told;
        }
        RedisConfiguration declared = declaredServers();
        if (told.nodes().contains(DEFAULT_ADDRESS)) {
            if (declared instanceof RedisStaticMasterReplicaConfiguration) {
                return new Endpoint(declared, told.client());
            }
            if (factory.isRunning() ? !hasOneServer(factory) : isUnset(told)) {
                throw mistake.apply(
                        "stampede.redis.enabled is true, but the LettuceConnectionFactory does not tell where Redis is.",
                        "Declare its RedisStaticMasterReplicaConfiguration as a bean. If it has none, set"
                                + " spring.data.redis.host to confirm that Redis is at localhost:6379.");
            }
        }
        if (server.getUsername() == null
                && server.getPassword().isPresent()
                && !server.equals(factory.getStandaloneConfiguration())
                && declared instanceof RedisConfiguration.WithAuthentication login
                && login.getPassword().equals(server.getPassword())) {
            server.setUsername(login.getUsername());
        }
        return told;
    }

    /**
     * Spring gives the client of a static list no address of its own. Lettuce shows that only by which of two checks
     * refuses this call, both of which come before it connects.
     */
    @SuppressWarnings("NullAway") // The missing codec is what keeps the call from connecting.
    private static boolean hasOneServer(LettuceConnectionFactory factory) {
        try {
            ((io.lettuce.core.RedisClient) factory.getRequiredNativeClient())
                    .connect((RedisCodec<?, ?>) null)
                    .close();
            return true;
        } catch (IllegalStateException noAddress) {
            return false;
        } catch (IllegalArgumentException noCodec) {
            return true;
        }
    }

    private Endpoint ofJedis(JedisConnectionFactory factory, @Nullable SslBundle bundle) {
        if (factory.getClientConfiguration().getSslSocketFactory().isPresent() && bundle == null) {
            throw mistake.apply(
                    "stampede.redis.enabled is true, but Stampede cannot use the SSLSocketFactory of Jedis.",
                    "Set spring.data.redis.ssl.bundle to an SSL bundle with the same certificates.");
        }
        RedisConfiguration servers = Stream.<@Nullable RedisConfiguration>of(
                        factory.getClusterConfiguration(),
                        factory.getSentinelConfiguration(),
                        factory.getStandaloneConfiguration())
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
        return new Endpoint(servers, BootDetails.client(factory.isUseSsl(), factory.isUseSsl() ? bundle : null));
    }

    private @Nullable RedisConfiguration declaredServers() {
        RedisConfiguration bean =
                beans.getBeanProvider(RedisConfiguration.class).getIfUnique();
        BootDetails details = BootDetails.find(beans);
        return bean != null || details == null ? bean : details.servers();
    }

    /** Returns whether the endpoint has the default address, and nobody has asked for that. */
    private boolean isUnset(Endpoint endpoint) {
        return endpoint.nodes().equals(List.of(DEFAULT_ADDRESS))
                && !environment.containsProperty("spring.data.redis.host")
                && !environment.containsProperty("spring.data.redis.url");
    }
}
