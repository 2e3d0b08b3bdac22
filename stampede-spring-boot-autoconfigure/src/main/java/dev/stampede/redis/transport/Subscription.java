package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Keeps a transport subscribed to the channel. Only the {@link ConnectionMonitor}'s thread uses it. */
final class Subscription implements AutoCloseable {

    private static final Log LOG = LogFactory.getLog(RedisClient.class);

    private final Transport transport;
    private final String channel;
    private final Consumer<String> messages;
    private final Duration patience;
    private @Nullable StatefulRedisPubSubConnection<String, String> connection;
    private boolean warned;

    Subscription(Transport transport, String channel, Consumer<String> messages, Duration patience) {
        this.transport = transport;
        this.channel = channel;
        this.messages = messages;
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
            connection.async().subscribe(channel).get(patience.toNanos(), NANOSECONDS);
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
        var opened = transport.connectPubSub();
        opened.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String channel, String message) {
                messages.accept(message);
            }
        });
        return opened;
    }

    private void warnOnce() {
        if (!warned) {
            warned = true;
            LOG.warn("Redis refuses a subscription to " + channel + ", so waiters poll and evictions take"
                    + " up to stampede.redis.recheck to arrive. Allow SUBSCRIBE and that channel in the ACL.");
        }
    }
}
