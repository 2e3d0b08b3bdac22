package dev.stampede.redis.transport;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Opens connections without blocking, with the application's credentials and TLS. Unlike the application's own, they
 * never reconnect, and never keep or replay a command: a broken one is closed, and another is opened.
 */
final class Connector {

    private static final Duration HANDSHAKE_LIMIT = Duration.ofSeconds(5);

    private final Endpoint endpoint;
    private final IoThread io;
    private final Duration limit;
    private final RedisClient client;

    Connector(Endpoint endpoint, IoThread io, Duration timeout) {
        this.endpoint = endpoint;
        this.io = io;
        this.limit = Collections.max(List.of(HANDSHAKE_LIMIT, timeout));
        ClientOptions options = endpoint.client().getClientOptions().orElseGet(ClientOptions::create);
        client = RedisClient.create(io.resources());
        client.setOptions(options.mutate()
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .requestQueueSize(Integer.MAX_VALUE)
                .timeoutOptions(TimeoutOptions.create())
                .socketOptions(options.getSocketOptions()
                        .mutate()
                        .connectTimeout(limit)
                        .build())
                .build());
    }

    CompletableFuture<Connection> toServer(Address address) {
        return completedFuture(address).thenApply(endpoint::serverUri).thenCompose(this::open);
    }

    CompletableFuture<Connection> toSentinel(Address address) {
        return completedFuture(address).thenApply(endpoint::sentinelUri).thenCompose(this::open);
    }

    CompletableFuture<StatefulRedisPubSubConnection<String, String>> forMessages(Address address) {
        return completedFuture(address)
                .thenApply(endpoint::serverUri)
                .thenCompose(uri -> client.connectPubSubAsync(StringCodec.UTF8, limited(uri)));
    }

    /** Closes every connection. */
    CompletableFuture<Void> close() {
        return client.shutdownAsync(0, 1, SECONDS);
    }

    private CompletableFuture<Connection> open(RedisURI uri) {
        return client.connectAsync(ByteArrayCodec.INSTANCE, limited(uri))
                .toCompletableFuture()
                .thenApply(opened -> new Connection(opened, io));
    }

    private RedisURI limited(RedisURI uri) {
        uri.setTimeout(limit);
        return uri;
    }
}
