package dev.stampede.redis.transport;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.SslOptions;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Boot's connection details for Redis, which come from {@code spring.data.redis.*} or a service connection. Their public
 * interface has one name in Boot 3.5 and another in Boot 4, so its methods are called by name.
 */
final class BootDetails {

    private static final List<String> TYPES = List.of(
            "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails",
            "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails");

    private final Object details;

    private BootDetails(Object details) {
        this.details = details;
    }

    static @Nullable BootDetails find(BeanFactory beans) {
        ClassLoader loader = BootDetails.class.getClassLoader();
        return TYPES.stream()
                .filter(name -> ClassUtils.isPresent(name, loader))
                .flatMap(name -> Stream.ofNullable(beans.getBeanProvider(ClassUtils.resolveClassName(name, loader))
                        .getIfUnique()))
                .map(BootDetails::new)
                .findFirst()
                .orElse(null);
    }

    /** Chooses among the topologies in the order that Boot does. */
    RedisConfiguration servers() {
        RedisConfiguration servers = topology();
        var login = (RedisConfiguration.WithAuthentication) servers;
        login.setUsername((String) get(details, "getUsername"));
        login.setPassword(RedisPassword.of((String) get(details, "getPassword")));
        return servers;
    }

    /** Boot 4 has the bundle on the details themselves, and Boot 3.5 on each topology. */
    @Nullable
    SslBundle sslBundle() {
        return Stream.of(
                        details, get(details, "getSentinel"), get(details, "getCluster"), get(details, "getStandalone"))
                .filter(Objects::nonNull)
                .flatMap(part -> Stream.ofNullable((SslBundle) get(part, "getSslBundle")))
                .findFirst()
                .orElse(null);
    }

    /** Returns the settings of a client that uses TLS if it is told to or has a bundle. */
    static LettuceClientConfiguration client(boolean useSsl, @Nullable SslBundle bundle) {
        var client = LettuceClientConfiguration.builder();
        if (useSsl || bundle != null) {
            client.useSsl();
        }
        if (bundle != null) {
            client.clientOptions(
                    ClientOptions.builder().sslOptions(sslOptions(bundle)).build());
        }
        return client.build();
    }

    private static SslOptions sslOptions(SslBundle bundle) {
        SslOptions.Builder options = SslOptions.builder()
                .keyManager(bundle.getManagers().getKeyManagerFactory())
                .trustManager(bundle.getManagers().getTrustManagerFactory());
        String[] ciphers = bundle.getOptions().getCiphers();
        if (ciphers != null) {
            options.cipherSuites(ciphers);
        }
        String[] protocols = bundle.getOptions().getEnabledProtocols();
        if (protocols != null) {
            options.protocols(protocols);
        }
        return options.build();
    }

    private RedisConfiguration topology() {
        Object sentinel = get(details, "getSentinel");
        if (sentinel != null) {
            var servers = new RedisSentinelConfiguration().master((String) require(sentinel, "getMaster"));
            servers.setSentinels(nodes(sentinel));
            servers.setDatabase(database(sentinel));
            servers.setSentinelUsername((String) get(sentinel, "getUsername"));
            servers.setSentinelPassword(RedisPassword.of((String) get(sentinel, "getPassword")));
            return servers;
        }
        Object cluster = get(details, "getCluster");
        if (cluster != null) {
            var servers = new RedisClusterConfiguration();
            servers.setClusterNodes(nodes(cluster));
            return servers;
        }
        Object group = get(details, "getMasterReplica");
        if (group != null) {
            List<?> nodes = (List<?>) require(group, "getNodes");
            var servers = new RedisStaticMasterReplicaConfiguration(host(nodes.get(0)), port(nodes.get(0)));
            nodes.stream().skip(1).forEach(node -> servers.addNode(host(node), port(node)));
            servers.setDatabase(database(group));
            return servers;
        }
        Object server = require(details, "getStandalone");
        var servers = new RedisStandaloneConfiguration(
                (String) require(server, "getHost"), (Integer) require(server, "getPort"));
        servers.setDatabase(database(server));
        return servers;
    }

    private static List<RedisNode> nodes(Object topology) {
        return ((List<?>) require(topology, "getNodes"))
                .stream().map(node -> new RedisNode(host(node), port(node))).toList();
    }

    private static String host(Object node) {
        return (String) require(node, "host");
    }

    private static int port(Object node) {
        return (Integer) require(node, "port");
    }

    private static int database(Object topology) {
        return get(topology, "getDatabase") instanceof Integer database ? database : 0;
    }

    private static Object require(Object target, String getter) {
        return Objects.requireNonNull(get(target, getter), getter);
    }

    /** Returns null too if this version of Boot has no such method. */
    private static @Nullable Object get(Object target, String getter) {
        Method method = ClassUtils.getMethodIfAvailable(target.getClass(), getter, new Class<?>[0]);
        return method == null
                ? null
                : ReflectionUtils.invokeMethod(
                        ClassUtils.getPubliclyAccessibleMethodIfPossible(method, target.getClass()), target);
    }
}
