package dev.stampede.redis.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class RedisClientTest {

    @Test
    void keepsItsDeadlinesAfterAnErrorOnTheTimer() {
        try (RedisServer redis = RedisServer.start();
                FaultProxy proxy = FaultProxy.to(redis)) {
            var factory = proxy.connectionFactory();
            RedisClient client = new RedisClient(factory, Duration.ofMillis(500));
            AtomicBoolean thrown = new AtomicBoolean();
            client.onEachTick(() -> {
                if (client.isUp() && !thrown.getAndSet(true)) {
                    throw new OutOfMemoryError("on purpose");
                }
            });
            client.start("channel", message -> {}, List.of(), () -> {});
            try {
                await().untilTrue(thrown);
                proxy.hold(Direction.REPLIES);

                assertThat(client.send(List.of(Command.of("MGET", "key"))))
                        .succeedsWithin(Duration.ofSeconds(10))
                        .isEqualTo(List.of(Reply.NONE));
            } finally {
                client.stop(() -> {});
                factory.destroy();
            }
        }
    }
}
