package dev.stampede.redis;

import static dev.stampede.redis.Instance.MINUTE;
import static dev.stampede.redis.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.SharedEntries.Answer;
import dev.stampede.core.SharedEntries.Copy;
import dev.stampede.core.SharedEntries.Lease;
import dev.stampede.core.SharedEntries.Loaded;
import dev.stampede.core.SharedEntries.Release;
import dev.stampede.core.SharedEntries.Standing;
import dev.stampede.core.SharedEntries.Version;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.RedisServer;
import dev.stampede.value.copy.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class OutageTest {

    private static final String LOST = "Redis is unavailable";
    private static final String BACK = "Redis is back";

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final RedisServer redis = fleet.server();
    private final FaultProxy proxy = fleet.proxy(redis);

    @BeforeEach
    void shortenSteps() {
        fleet.timeout = Duration.ofMillis(500);
    }

    @Test
    void aPausedRedisIsNoticedWithoutAnyCallAndThenSkipped(CapturedOutput output) {
        Instance a = fleet.join(redis);
        Version version = a.store("k", "value");
        int quiet = output.length();

        redis.pause();
        a.awaitDown();

        assertThat(a.entries.acquire(List.of(Instance.ask("k"))))
                .isCompletedWithValue(List.of(new Answer.Unavailable()));
        assertThat(a.entries.confirm(List.of(new Copy("k", version), new Copy("k", null))))
                .isCompletedWithValue(List.of(Standing.UNKNOWN, Standing.UNKNOWN));
        assertThat(a.cache.evict(List.of("other"))).isCompleted();

        redis.resume();
        assertThat(a.awaitUp().read("k")).isEqualTo("value");
        eventually()
                .untilAsserted(() -> assertThat(output.toString().substring(quiet))
                        .containsOnlyOnce(LOST)
                        .containsOnlyOnce(BACK));
    }

    @Test
    void startsWhileRedisIsDownAndLogsThatOnce(CapturedOutput output) {
        redis.kill();
        Instance a = fleet.start(redis.connectionFactory());
        a.findsUnavailable("k");
        eventually().until(() -> a.tier.errors() > 1);

        redis.restart();

        a.awaitUp().store("k", "value");
        assertThat(output.toString()).containsOnlyOnce(LOST);
    }

    @Test
    void startsWhileRedisIsSilentAndGivesUpThatHandshake() {
        proxy.drop(Direction.REPLIES);
        Instance a = fleet.start(proxy.connectionFactory());
        a.findsUnavailable("k");

        proxy.heal();

        a.awaitUp().store("k", "value");
    }

    @Test
    void aRestartedRedisIsUsedAgain() {
        Instance a = fleet.join(redis);
        Instance b = fleet.join(redis);
        Version version = a.store("k", "old");

        redis.restart();

        Lease lease = a.awaitLease("k");
        eventually().until(() -> b.acquire("k") instanceof Answer.Busy);
        a.complete(lease, "new");
        b.awaitMessage("freed k");
        assertThat(b.confirm("k", version)).isEqualTo(Standing.GONE);
    }

    @Test
    void stepsOnAHalfOpenSocketEndAndTheSocketIsReplaced() {
        Instance a = fleet.join(proxy);
        Lease completed = a.lease("completed");
        Lease released = a.lease("released");

        proxy.silence();
        var acquire = a.entries.acquire(List.of(Instance.ask("k")));
        var complete =
                a.entries.complete(List.of(new Loaded(completed, Snapshot.sharing("value"), a.freshFor(MINUTE))));
        a.release(released, Release.FAILED);

        assertThat(acquire.join()).containsExactly(new Answer.Unavailable());
        assertThat(complete.join()).containsExactly(Standing.UNKNOWN);
        assertThat(a.tier.leases()).isZero();
        assertThat(a.tier.errors()).isGreaterThanOrEqualTo(2);
        a.awaitLease("k");
        eventually().until(() -> proxy.connections() == 2);
    }

    @Test
    void anAcquireThatTimedOutGivesItsLeaseBack() {
        Instance a = fleet.join(proxy);
        Instance b = fleet.join(redis);
        a.lease("generation");

        proxy.hold(Direction.REPLIES);
        a.findsUnavailable("k");

        assertThat(redis.command("EXISTS", fleet.key("k"))).isEqualTo(1L);
        b.awaitLease("k");
    }

    @Test
    void aSilentlyDeadSubscriptionIsCoveredByConfirmAndThenReplaced() {
        Instance a = fleet.join(redis);
        Instance b = fleet.join(proxy);
        Version version = b.store("k", "old");

        proxy.dropSubscriptions();
        a.evict("k");
        assertThat(b.confirm("k", version)).isEqualTo(Standing.GONE);
        eventually().until(() -> proxy.connections() == 1);
        assertThat(b.heard).isEmpty();

        proxy.heal();
        eventually().until(() -> {
            a.evict("later");
            return b.heard.contains("evicted later");
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, Evictions.MAX_OWED + 1})
    void evictionsWhileCutOffAreReplayedBeforeThoseKeysAreReadAgain(int keys) {
        Instance a = fleet.join(proxy);
        Instance b = fleet.join(redis);
        Version version = b.store("0", "old");
        proxy.cut();

        (keys == 0
                        ? a.cache.evictAll()
                        : a.cache.evict(IntStream.range(0, keys)
                                .mapToObj(String::valueOf)
                                .toList()))
                .join();
        assertThat(b.read("0")).isEqualTo("old");
        proxy.heal();

        assertThat(eventually().until(() -> a.acquire("0"), answer -> !(answer instanceof Answer.Unavailable)))
                .isInstanceOf(Answer.Leased.class);
        b.awaitMessage(keys == 1 ? "evicted 0" : "evicted all");
        assertThat(b.confirm("0", version)).isEqualTo(Standing.GONE);
    }
}
