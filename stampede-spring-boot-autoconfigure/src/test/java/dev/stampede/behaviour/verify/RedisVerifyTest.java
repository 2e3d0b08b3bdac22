package dev.stampede.behaviour.verify;

import static dev.stampede.behaviour.verify.VerifiedPrices.read;
import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.StampedeException;
import dev.stampede.behaviour.verify.VerifiedPrices.Table;
import dev.stampede.testing.App;
import dev.stampede.testing.CallShape;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** One instance writes, and another verifies. */
@UsesRedis
class RedisVerifyTest {

    private final Table table = new Table();
    private final RedisServer redis = RedisServer.start();
    private final App writer = start("0%");
    private App verifier;

    private App start(String share) {
        return VerifiedPrices.verifying(share, table)
                .redis(redis)
                .properties("stampede.redis.timeout=30s")
                .start();
    }

    @AfterEach
    void stop() {
        try (redis;
                writer) {
            verifier.close();
        }
    }

    @Test
    void aWrongHitFromRedisIsEvictedOnEveryInstance() {
        verifier = start("100%");
        read(writer, CallShape.BLOCKING);
        writer.awaitIdle();
        table.cents = 2222;

        assertThat(read(verifier, CallShape.BLOCKING)).isEqualTo(1111);
        assertThat(verifier.meters("prices").calls("hit", "redis")).isOne();
        eventually(() -> {
            table.time.advance(Duration.ofMillis(500));
            assertThat(verifier.meters("prices").mismatches()).isOne();
        });
        eventually(() -> assertThat(read(writer, CallShape.BLOCKING)).isEqualTo(2222));
    }

    @Test
    void strictThrowsForAWrongHitFromRedis() {
        verifier = start("strict");
        read(writer, CallShape.MONO);
        writer.awaitIdle();
        table.cents = 2222;

        CompletableFuture<Integer> hit = Calls.async(() -> read(verifier, CallShape.MONO));
        eventually(() -> {
            table.time.advance(Duration.ofMillis(500));
            assertThat(hit).isDone();
        });
        assertThat(hit.handle((value, failure) -> failure).join()).isInstanceOf(StampedeException.class);
    }

    @Test
    void aSlowEvictorOnAnotherInstanceIsNoMismatch() {
        verifier = start("strict");
        read(verifier, CallShape.BLOCKING);
        CompletableFuture<CompletableFuture<Integer>> hit = new CompletableFuture<>();
        writer.bean(VerifiedPrices.class).change(1, 2222, () -> {
            hit.complete(Calls.async(() -> read(verifier, CallShape.BLOCKING)));
            eventually(() -> assertThat(table.reads).hasValue(2));
            for (int second = 0; second < 10; second++) {
                table.time.advance(Duration.ofSeconds(1));
                hit.join()
                        .copy()
                        .completeOnTimeout(0, 30, TimeUnit.MILLISECONDS)
                        .join();
            }
        });
        assertThat(hit.join().join()).isEqualTo(1111);
        assertThat(verifier.meters("prices").mismatches()).isZero();
    }
}
