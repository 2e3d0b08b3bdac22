package dev.stampede.redis.transport;

import static dev.stampede.redis.transport.MasterState.SLOW;
import static dev.stampede.redis.transport.MasterState.UP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one connection subscribed to the channel, on a master that answers. It subscribes again at each beat, because
 * the confirmation is the only sign that messages still arrive.
 */
final class Subscription {

    private final Session session;
    private @Nullable Subscriber current;
    private long retryAt;
    private boolean warned;

    Subscription(Session session) {
        this.session = session;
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
        boolean outdone = host.state() == SLOW && masters.stream().anyMatch(each -> each.state() == UP);
        if (outdone || !host.isReachable() || !masters.contains(host)) {
            current.leave(0);
        }
    }

    void tick(List<Master> masters) {
        if (current != null) {
            current.tick();
        } else if (session.io().now() >= retryAt) {
            Master best = Master.best(masters);
            if (best != null && best.isReachable()) {
                current = new Subscriber(best);
            }
        }
    }

    private final class Subscriber extends Link {
        final Master master;
        final CompletableFuture<Boolean> settled = new CompletableFuture<>();
        private @Nullable StatefulRedisPubSubConnection<byte[], byte[]> pubSub;

        Subscriber(Master master) {
            super(session, session.connector().forMessages(master.address()));
            this.master = master;
        }

        @Override
        void opened(StatefulRedisConnection<byte[], byte[]> opened) {
            pubSub = (StatefulRedisPubSubConnection<byte[], byte[]>) opened;
            pubSub.addListener(new RedisPubSubAdapter<>() {
                @Override
                public void message(byte[] channel, byte[] message) {
                    session.messages().accept(new String(message, UTF_8));
                }
            });
        }

        @Override
        CompletableFuture<Reply> ask() {
            return Objects.requireNonNull(pubSub)
                    .async()
                    .subscribe(session.channel().getBytes(UTF_8))
                    .toCompletableFuture()
                    .handle((none, failure) -> Reply.of(List.of(), failure));
        }

        @Override
        long period() {
            return BEAT;
        }

        @Override
        void answered(Reply reply) {
            if (reply.refused() && !warned) {
                warned = true;
                session.health().subscriptionRefused(session.channel());
            }
            // A master that waits for this subscription announces its connection itself.
            boolean announced = master.state() != UP && master.state() != SLOW;
            if (settled.complete(true) && !announced) {
                session.onConnected().run();
            }
        }

        @Override
        void lost(Throwable cause) {
            leave(settled.isDone() ? SHORT_BEAT : BEAT);
        }

        void leave(long pause) {
            close();
            current = null;
            retryAt = session.io().now() + pause;
            settled.complete(false);
        }
    }
}
