package dev.stampede.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.stampede.testing.RedisEndpoint;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.data.redis.serializer.RedisSerializer;

/** The usual recipe, on bare Lettuce: singleflight, {@code SET NX}, and a poll every 50 ms. */
final class Leased extends Orders {

    private static final String CHANNEL = "loaded";

    private record Flight(Semaphore wake, CompletableFuture<Order> result) {}

    private final Map<String, Flight> flights = new ConcurrentHashMap<>();
    private final RedisSerializer<Object> serializer = RedisSerializer.java();
    private final RedisCommands<String, byte[]> redis;
    private final boolean woken;

    /** With {@code woken}, a message ends the wait between two polls. */
    Leased(boolean woken) {
        this.woken = woken;
        RedisClient client = client();
        redis = connect(client);
        if (woken) {
            var subscription = client.connectPubSub();
            subscription.addListener(new RedisPubSubAdapter<>() {
                @Override
                public void message(String channel, String key) {
                    Flight flight = flights.get(key);
                    if (flight != null) {
                        flight.wake.release();
                    }
                }
            });
            subscription.sync().subscribe(CHANNEL);
        }
    }

    static RedisClient client() {
        return RedisClient.create(
                RedisEndpoint.RESOURCES,
                RedisURI.create(RedisEndpoint.HOST, Redis.server().port()));
    }

    static RedisCommands<String, byte[]> connect(RedisClient client) {
        return client.connect(RedisCodec.of(StringCodec.UTF8, ByteArrayCodec.INSTANCE))
                .sync();
    }

    @Override
    public Order order(long id, int lines) {
        String key = "order:" + id;
        Flight mine = new Flight(new Semaphore(0), new CompletableFuture<>());
        Flight running = flights.putIfAbsent(key, mine);
        if (running != null) {
            return running.result.join();
        }
        try {
            mine.result.complete(lead(key, mine, id, lines));
        } catch (InterruptedException | RuntimeException e) {
            mine.result.completeExceptionally(e);
        } finally {
            flights.remove(key);
        }
        return mine.result.join();
    }

    private Order lead(String key, Flight flight, long id, int lines) throws InterruptedException {
        byte[] stored;
        while ((stored = redis.get(key)) == null) {
            // The lock is left to expire, so that nobody takes it between a miss and the holder's store.
            if (redis.set(key + ":lock", new byte[0], SetArgs.Builder.nx().px(3000)) != null) {
                Order order = super.order(id, lines);
                redis.set(key, serializer.serialize(order), SetArgs.Builder.px(App.TTL));
                if (woken) {
                    redis.publish(CHANNEL, key.getBytes(UTF_8));
                }
                return order;
            }
            boolean unused = flight.wake.tryAcquire(50, TimeUnit.MILLISECONDS);
        }
        return (Order) requireNonNull(serializer.deserialize(stored));
    }
}
