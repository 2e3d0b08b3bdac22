package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.TimeoutOptions;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Makes Lettuce clients with the application's address, credentials, TLS and threads, but with habits of their own. The
 * application's client waits a minute for a handshake, backs off for half of one, queues and replays commands while it
 * is disconnected, and may read from replicas. Only the {@link ConnectionMonitor}'s thread uses this.
 */
final class Clients {

    private final LettuceConnectionFactory application;
    private final Duration connectTimeout;
    private @Nullable AbstractRedisClient model;
    private List<AbstractRedisClient> clients = List.of();

    Clients(LettuceConnectionFactory application, Duration connectTimeout) {
        this.application = application;
        this.connectTimeout = connectTimeout;
    }

    /**
     * Returns a client for each place where the master may be: one, unless the application lists a master and its
     * replicas. Throws if the application's factory is not running.
     */
    List<AbstractRedisClient> get() {
        AbstractRedisClient current = application.getRequiredNativeClient();
        if (!current.equals(model)) {
            close();
            LettuceClientConfiguration configuration = configuration(current);
            clients = targets().stream()
                    .map(target -> new Template(target, configuration).client())
                    .toList();
            model = current;
        }
        return clients;
    }

    /** Closes their connections. The application's threads and connections are left alone. */
    void close() {
        for (AbstractRedisClient client : clients) {
            var unused = client.shutdownAsync(0, 1, SECONDS);
        }
    }

    private List<RedisConfiguration> targets() {
        // The getters omit a static master and replicas, and may answer localhost for a standalone server.
        var given = (RedisConfiguration) new DirectFieldAccessor(application).getPropertyValue("configuration");
        return given instanceof RedisStaticMasterReplicaConfiguration group
                ? group.getNodes().stream().map(node -> member(group, node)).toList()
                : List.of(Objects.requireNonNull(given, "The connection factory has no configuration"));
    }

    private LettuceClientConfiguration configuration(AbstractRedisClient original) {
        ClientOptions options = original.getOptions();
        // Without reconnects a Cluster client rejects the first command for each node. Its queue ends with the
        // transport.
        boolean cluster = application.isClusterAware();
        var builder = LettuceClientConfiguration.builder()
                .clientResources(original.getResources())
                .commandTimeout(connectTimeout)
                .clientOptions(options.mutate()
                        .autoReconnect(cluster)
                        .disconnectedBehavior(ClientOptions.DisconnectedBehavior.DEFAULT)
                        .requestQueueSize(Integer.MAX_VALUE)
                        .timeoutOptions(TimeoutOptions.create())
                        .socketOptions(options.getSocketOptions()
                                .mutate()
                                .connectTimeout(connectTimeout)
                                .build())
                        .build());
        LettuceClientConfiguration given = application.getClientConfiguration();
        given.getClientName().ifPresent(builder::clientName);
        given.getRedisCredentialsProviderFactory().ifPresent(builder::redisCredentialsProviderFactory);
        if (given.isUseSsl()) {
            var tls = builder.useSsl().verifyPeer(given.getVerifyMode());
            if (given.isStartTls()) {
                tls.startTls();
            }
        }
        return builder.build();
    }

    private static RedisConfiguration member(
            RedisStaticMasterReplicaConfiguration group, RedisStandaloneConfiguration node) {
        var member = new RedisStandaloneConfiguration(node.getHostName(), node.getPort());
        member.setUsername(group.getUsername());
        member.setPassword(group.getPassword());
        member.setDatabase(group.getDatabase());
        return member;
    }

    /** Lends Spring's way of turning a configuration into a client. It is never started. */
    private static final class Template extends LettuceConnectionFactory {

        Template(RedisConfiguration target, LettuceClientConfiguration configuration) {
            super(target, configuration);
        }

        AbstractRedisClient client() {
            return createClient();
        }
    }
}
