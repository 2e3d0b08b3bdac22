package dev.stampede.redis.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;

@UsesRedis
class RedisTransportTest {

    private static final List<Command> COUNT = List.of(Command.of("INCR", "count"));

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.to(redis);

    private final AtomicInteger connections = new AtomicInteger();
    private final RedisTransport client = new RedisTransport(
            new Endpoint(proxy.configuration(), LettuceClientConfiguration.defaultConfiguration()),
            Duration.ofMillis(500));

    @BeforeEach
    void start() {
        client.start("channel", message -> {}, List.of(), connections::incrementAndGet);
        await().until(() -> client.isUp() && connections.get() == 1);
    }

    @AfterEach
    void stop() {
        client.stop(() -> {});
    }

    @Test
    void backgroundWorkOutwaitsASilenceThatEndsACall() {
        proxy.hold(Direction.REPLIES);
        var background = client.sendPatiently(COUNT);

        assertThat(client.send(COUNT).join()).containsExactly(Reply.NONE);
        proxy.heal();

        assertThat(background.join().get(0).number(0)).isOne();
    }

    @Test
    void backgroundWorkFailsAtOnceWhileRedisIsDown() {
        proxy.cut();
        await().until(() -> !client.isUp());

        assertThat(client.sendPatiently(COUNT)).isCompletedWithValue(List.of(Reply.NONE));

        proxy.heal();
        await().until(() -> connections.get() == 2);
    }

    @Test
    void anErrorWhileWritingStrandsNobody() {
        Object unwritable = new Object() {
            @Override
            public String toString() {
                throw new OutOfMemoryError("on purpose");
            }
        };

        assertThat(client.sendPatiently(List.of(Command.of("SET", "key", unwritable))))
                .succeedsWithin(Duration.ofSeconds(20))
                .matches(replies -> replies.get(0).failed());

        await().until(() -> !client.send(COUNT).join().get(0).failed());
    }

    @Test
    void aSendThatAStuckThreadKeptFromRedisEndsAndIsNeverWritten() {
        CompletableFuture<Void> released = stickTheIoThread();
        try {
            assertThat(client.sendPatiently(COUNT))
                    .succeedsWithin(Duration.ofSeconds(20))
                    .isEqualTo(List.of(Reply.NONE));
            assertThat(client.send(COUNT)).isCompletedWithValue(List.of(Reply.NONE));
            assertThat(client.isUp("count")).isFalse();
        } finally {
            released.complete(null);
        }

        await().until(client::isUp);
        assertThat(client.sendPatiently(COUNT).join().get(0).number(0)).isOne();
    }

    @Test
    void aWholeFloatIsANumberAndAnyOtherTypeIsNamed() {
        Reply reply = run("return {{double = 1767225600000123}, {double = 0.5}, 'text', 7}");

        assertThat(reply.number(0)).isEqualTo(1767225600000123L);
        assertThatIllegalStateException().isThrownBy(() -> reply.number(1)).withMessageContaining("got Double");
        assertThatIllegalStateException().isThrownBy(() -> reply.number(2)).withMessageContaining("got byte[]");
        assertThatIllegalStateException().isThrownBy(() -> reply.text(3)).withMessageContaining("got Long");
        assertThatIllegalStateException().isThrownBy(() -> reply.bytes(4)).withMessageContaining("got nothing");
    }

    @Test
    void repliesThatNoCommandOfOursHasStrandNobody() {
        for (String source : List.of(
                "redis.setresp(3) return true",
                "return {map = {a = {set = {b = true}}}}",
                "return {}",
                "return redis.error_reply('MOVED 1 127.0.0.1:99999999999')")) {
            await().until(client::isUp);
            assertThat(client.sendPatiently(List.of(Command.of(new Script(source), "key"))))
                    .as(source)
                    .succeedsWithin(Duration.ofSeconds(20));
        }

        await().until(() -> !client.send(COUNT).join().get(0).failed());
    }

    @Test
    void aLargeSendKeepsItsOrderAndLetsASmallOnePass() {
        proxy.hold(Direction.REPLIES);
        var large = client.sendPatiently(Collections.nCopies(5000, COUNT.get(0)));
        var small = client.sendPatiently(COUNT);
        proxy.heal();

        assertThat(small.join().get(0).number(0)).isLessThan(1000);
        assertThat(large.join().stream().map(reply -> reply.number(0))).isSorted();
    }

    private Reply run(String source) {
        return client.sendPatiently(List.of(Command.of(new Script(source), "key")))
                .join()
                .get(0);
    }

    /** Returns once the thread is blocked, which it stays until the future is completed. */
    private CompletableFuture<Void> stickTheIoThread() {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        client.offer(List.of(Command.of("SET", "key", new Object() {
            @Override
            public String toString() {
                entered.complete(null);
                released.join();
                return "value";
            }
        })));
        entered.join();
        return released;
    }
}
