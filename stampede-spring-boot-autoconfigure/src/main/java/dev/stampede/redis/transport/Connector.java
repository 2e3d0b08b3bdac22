package dev.stampede.redis.transport;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;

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

    CompletableFuture<StatefulRedisConnection<byte[], byte[]>> toServer(Address address) {
        return open(() -> endpoint.serverUri(address), uri -> client.connectAsync(ByteArrayCodec.INSTANCE, uri));
    }

    CompletableFuture<StatefulRedisConnection<byte[], byte[]>> toSource(Address address) {
        return open(() -> endpoint.sourceUri(address), uri -> client.connectAsync(ByteArrayCodec.INSTANCE, uri));
    }

    CompletableFuture<StatefulRedisPubSubConnection<byte[], byte[]>> forMessages(Address address) {
        return open(() -> endpoint.serverUri(address), uri -> client.connectPubSubAsync(ByteArrayCodec.INSTANCE, uri));
    }

    /** Lettuce logs a warning if a connection is closed twice. */
    static void close(StatefulConnection<?, ?> connection) {
        if (!((RedisChannelHandler<?, ?>) connection).isClosed()) {
            var unused = connection.closeAsync();
        }
    }

    /** Closes every connection. */
    CompletableFuture<Void> close() {
        return client.shutdownAsync(0, 1, SECONDS);
    }

    /** An attempt has the time of a handshake, and as much again for the credentials and the name's address. */
    private <C extends StatefulConnection<?, ?>> CompletableFuture<C> open(
            Supplier<RedisURI> target, Function<RedisURI, CompletionStage<C>> connect) {
        CompletableFuture<C> attempt = new CompletableFuture<>();
        var deadline = io.resources()
                .timer()
                .newTimeout(
                        due -> attempt.completeExceptionally(new TimeoutException(
                                "no connection in time; the credentials provider or DNS may be slow")),
                        2 * limit.toNanos(),
                        NANOSECONDS);
        var unused = completedFuture(target)
                .thenComposeAsync(uri -> withCredentials(uri.get()), io.blockingWork())
                .thenComposeAsync(connect, io.blockingWork())
                .whenComplete((opened, failure) -> {
                    deadline.cancel();
                    if (failure != null) {
                        attempt.completeExceptionally(failure);
                    } else if (!attempt.complete(opened)) {
                        close(opened);
                    }
                });
        return attempt;
    }

    /** Asks the provider beforehand, because Lettuce would ask it on the I/O thread. */
    private CompletableFuture<RedisURI> withCredentials(RedisURI uri) {
        RedisCredentialsProvider provider = uri.getCredentialsProvider();
        return provider.resolveCredentials().single().toFuture().thenApply(credentials -> {
            uri.setCredentialsProvider(new Resolved(credentials, provider));
            uri.setTimeout(limit);
            return uri;
        });
    }

    /** The credentials for one handshake. A provider that streams new ones, such as tokens, goes on doing so. */
    private record Resolved(RedisCredentials resolveCredentialsNow, RedisCredentialsProvider provider)
            implements RedisCredentialsProvider.ImmediateRedisCredentialsProvider {

        @Override
        public boolean supportsStreaming() {
            return provider.supportsStreaming();
        }

        @Override
        public Flux<RedisCredentials> credentials() {
            return provider.credentials();
        }
    }
}
