package dev.stampede.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Keeps a wire subscribed to the namespace's channel. Only the {@link Watchdog}'s thread uses it. */
final class Subscription implements AutoCloseable {

    private static final Log LOG = LogFactory.getLog(RedisTier.class);

    private final Wire wire;
    private final Namespace namespace;
    private final Duration patience;
    private @Nullable StatefulRedisPubSubConnection<String, String> connection;
    private boolean warned;

    Subscription(Wire wire, Namespace namespace, Duration patience) {
        this.wire = wire;
        this.namespace = namespace;
        this.patience = patience;
    }

    /**
     * Subscribes, again if need be: the confirmation is the only sign that messages still arrive.
     *
     * @return false if Redis did not answer; the next call then connects anew
     */
    boolean renew() throws InterruptedException {
        try {
            if (connection == null) {
                connection = connect();
            }
            connection.async().subscribe(namespace.channel()).get(patience.toNanos(), NANOSECONDS);
            return true;
        } catch (ExecutionException | TimeoutException | RuntimeException e) {
            if (e.getCause() instanceof RedisCommandExecutionException) {
                warnOnce();
                return true;
            }
            close();
            return false;
        }
    }

    @Override
    public void close() {
        if (connection != null) {
            connection.close();
            connection = null;
        }
    }

    private StatefulRedisPubSubConnection<String, String> connect() {
        var opened = wire.connectPubSub();
        opened.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String channel, String message) {
                namespace.receive(message);
            }
        });
        return opened;
    }

    private void warnOnce() {
        if (!warned) {
            warned = true;
            LOG.warn("Redis refuses a subscription to " + namespace.channel() + ", so waiters poll and evictions take"
                    + " up to stampede.redis.recheck to arrive. Allow SUBSCRIBE and that channel in the ACL.");
        }
    }
}
