package dev.stampede.redis.transport;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.stampede.redis.transport.Master.State;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one connection subscribed to the channel, on a master that answers. It subscribes again at each beat, because
 * the confirmation is the only sign that messages still arrive.
 */
final class Subscription {

    private final Session session;
    private final IoThread io;
    private @Nullable Subscriber current;
    private long retryAt;
    private boolean warned;

    Subscription(Session session) {
        this.session = session;
        this.io = session.io();
    }

    /** Subscribes on this master unless there is a subscription. The future completes once that works or has failed. */
    CompletableFuture<?> ensureOn(Master master) {
        if (current == null) {
            current = new Subscriber(master);
        }
        return current.master.isReachable() ? current.settled : completedFuture(true);
    }

    /** Leaves a master that is gone, or that is slow while another is up. */
    void review(List<Master> masters) {
        if (current == null) {
            return;
        }
        Master host = current.master;
        boolean outdone = host.state() == State.SLOW && masters.stream().anyMatch(each -> each.state() == State.UP);
        if (outdone || !host.isReachable() || !masters.contains(host)) {
            current.close(0);
        }
    }

    void tick(List<Master> masters) {
        if (current != null) {
            current.tick();
        } else if (io.now() >= retryAt) {
            Master best = Router.best(masters);
            if (best != null && best.isReachable()) {
                current = new Subscriber(best);
            }
        }
    }

    /** One connection, from its opening to its end. */
    private final class Subscriber extends RedisPubSubAdapter<String, String> {
        final Master master;
        final CompletableFuture<Boolean> settled = new CompletableFuture<>();
        private @Nullable StatefulRedisPubSubConnection<String, String> connection;
        private boolean asking;
        private long askedAt;
        private boolean closed;

        Subscriber(Master master) {
            this.master = master;
            var unused = session.connector().forMessages(master.address()).whenCompleteAsync(this::opened, io);
        }

        @Override
        public void message(String channel, String message) {
            session.messages().accept(message);
        }

        void tick() {
            if (connection == null) {
                return;
            }
            if (!connection.isOpen() || (asking && io.now() - askedAt >= Timing.patience(session.timeout()))) {
                close(Timing.SHORT_BEAT);
            } else if (!asking && io.now() - askedAt >= Timing.BEAT) {
                subscribe(connection);
            }
        }

        void close(long pause) {
            if (closed) {
                return;
            }
            closed = true;
            current = null;
            retryAt = io.now() + pause;
            if (connection != null) {
                Connection.close(connection);
            }
            settled.complete(false);
        }

        private void opened(StatefulRedisPubSubConnection<String, String> opened, @Nullable Throwable failure) {
            if (failure != null) {
                close(Timing.BEAT);
            } else if (closed) {
                Connection.close(opened);
            } else {
                connection = opened;
                opened.addListener(this);
                subscribe(opened);
            }
        }

        private void subscribe(StatefulRedisPubSubConnection<String, String> on) {
            asking = true;
            askedAt = io.now();
            var unused =
                    on.async().subscribe(session.channel()).whenCompleteAsync((none, failure) -> answered(failure), io);
        }

        private void answered(@Nullable Throwable failure) {
            asking = false;
            if (failure instanceof RedisCommandExecutionException) {
                if (!warned) {
                    warned = true;
                    session.health().subscriptionRefused(session.channel());
                }
            } else if (failure != null) {
                close(Timing.SHORT_BEAT);
            }
            // A master that waits for this subscription announces its connection itself.
            boolean announced = master.state() != State.UP && master.state() != State.SLOW;
            if (settled.complete(true) && !announced) {
                session.onConnected().run();
            }
        }
    }
}
