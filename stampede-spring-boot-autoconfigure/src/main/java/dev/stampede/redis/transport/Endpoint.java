package dev.stampede.redis.transport;

import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.StringUtils;

/**
 * Where the application's Redis is, and how to log in. It is read anew for each connection, so a password that the
 * application changes in its configuration is picked up.
 */
public final class Endpoint {

    enum Topology {
        /** One server, or a static list of a master and its replicas. */
        FIXED,
        SENTINEL,
        CLUSTER
    }

    private final RedisConfiguration servers;
    private final LettuceClientConfiguration client;

    /** The application's own providers, if it has any. Each is created once, since it may keep a token fresh. */
    private final @Nullable RedisCredentialsProvider serverLogin;

    private final @Nullable RedisCredentialsProvider sentinelLogin;

    Endpoint(RedisConfiguration servers, LettuceClientConfiguration client) {
        this.servers = servers;
        this.client = client;
        var providers = client.getRedisCredentialsProviderFactory().orElse(null);
        serverLogin = providers == null ? null : providers.createCredentialsProvider(servers);
        sentinelLogin = providers != null && servers instanceof RedisSentinelConfiguration sentinel
                ? providers.createSentinelCredentialsProvider(sentinel)
                : null;
    }

    /** Returns what the factory's getters tell, which {@link EndpointFinder} completes where they leave things out. */
    public static Endpoint of(LettuceConnectionFactory factory) {
        RedisConfiguration servers = Stream.<@Nullable RedisConfiguration>of(
                        factory.getClusterConfiguration(),
                        factory.getSentinelConfiguration(),
                        factory.getSocketConfiguration())
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(() -> standalone(factory));
        return new Endpoint(servers, factory.getClientConfiguration());
    }

    /** A factory that was given a plain {@link RedisConfiguration} keeps a default in place of its standalone one. */
    private static RedisStandaloneConfiguration standalone(LettuceConnectionFactory factory) {
        RedisStandaloneConfiguration kept = factory.getStandaloneConfiguration();
        var told = new RedisStandaloneConfiguration(factory.getHostName(), factory.getPort());
        told.setDatabase(factory.getDatabase());
        told.setPassword(RedisPassword.of(factory.getPassword()));
        told.setUsername(kept.getUsername());
        return told.equals(kept) ? kept : told;
    }

    RedisConfiguration servers() {
        return servers;
    }

    LettuceClientConfiguration client() {
        return client;
    }

    Topology topology() {
        if (servers instanceof RedisClusterConfiguration) {
            return Topology.CLUSTER;
        }
        return servers instanceof RedisSentinelConfiguration ? Topology.SENTINEL : Topology.FIXED;
    }

    /** Returns the addresses that are configured: of the server, the static list, the sentinels or the Cluster's seeds. */
    List<Address> nodes() {
        if (servers instanceof RedisClusterConfiguration cluster) {
            return addresses(cluster.getClusterNodes());
        }
        if (servers instanceof RedisSentinelConfiguration sentinel) {
            return addresses(sentinel.getSentinels());
        }
        if (servers instanceof RedisStaticMasterReplicaConfiguration group) {
            return group.getNodes().stream().map(Endpoint::address).toList();
        }
        if (servers instanceof RedisSocketConfiguration socket) {
            return List.of(new Address(socket.getSocket(), 0));
        }
        return List.of(address((RedisStandaloneConfiguration) servers));
    }

    /** Returns the name by which the sentinels know the master. */
    String masterName() {
        var master = Objects.requireNonNull(((RedisSentinelConfiguration) servers).getMaster());
        return Objects.requireNonNull(master.getName());
    }

    int database() {
        return RedisConfiguration.getDatabaseOrElse(servers, () -> 0);
    }

    RedisURI serverUri(Address address) {
        var login = (RedisConfiguration.WithAuthentication) servers;
        RedisCredentialsProvider credentials =
                Objects.requireNonNullElseGet(serverLogin, () -> credentials(login.getUsername(), login.getPassword()));
        return uri(address, credentials).withDatabase(database()).build();
    }

    /** Returns the URI of a server that tells where the masters are. Only a sentinel has a login of its own. */
    RedisURI sourceUri(Address address) {
        if (!(servers instanceof RedisSentinelConfiguration sentinel)) {
            return serverUri(address);
        }
        RedisCredentialsProvider credentials = Objects.requireNonNullElseGet(
                sentinelLogin, () -> credentials(sentinel.getSentinelUsername(), sentinel.getSentinelPassword()));
        return uri(address, credentials).build();
    }

    private RedisURI.Builder uri(Address address, RedisCredentialsProvider credentials) {
        RedisURI.Builder uri = address.isUnixSocket()
                ? RedisURI.Builder.socket(address.host())
                : RedisURI.Builder.redis(address.host(), address.port())
                        .withSsl(client.isUseSsl())
                        .withVerifyPeer(client.getVerifyMode())
                        .withStartTls(client.isStartTls());
        client.getClientName().ifPresent(uri::withClientName);
        return uri.withAuthentication(credentials);
    }

    /** A user who needs no password still has to log in, with an empty one. */
    private static RedisCredentialsProvider credentials(@Nullable String username, RedisPassword password) {
        RedisCredentials credentials = StringUtils.hasText(username)
                ? RedisCredentials.just(username, password.toOptional().orElse(new char[0]))
                : RedisCredentials.just(null, password.toOptional().orElse(null));
        return RedisCredentialsProvider.from(() -> credentials);
    }

    private static List<Address> addresses(Collection<RedisNode> nodes) {
        return nodes.stream()
                .map(node ->
                        new Address(Objects.requireNonNull(node.getHost()), Objects.requireNonNull(node.getPort())))
                .toList();
    }

    private static Address address(RedisStandaloneConfiguration server) {
        return new Address(server.getHostName(), server.getPort());
    }
}
