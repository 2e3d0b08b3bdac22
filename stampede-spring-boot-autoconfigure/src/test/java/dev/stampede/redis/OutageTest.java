package dev.stampede.redis;

import static dev.stampede.redis.Instance.MINUTE;
import static dev.stampede.redis.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.remote.LogPage;
import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Lease;
import dev.stampede.core.remote.RemoteRegion.Loaded;
import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.remote.RemoteRegion.StoreResult;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.remote.RemoteTier.Urgency;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import dev.stampede.value.copy.Snapshot;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
@UsesRedis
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
        a.store("k", "value");
        int quiet = output.length();

        redis.pause();
        a.awaitDown();

        assertThat(a.entries.acquire(List.of(Instance.ask("k"))))
                .isCompletedWithValue(List.of(new AcquireResult.Unavailable()));
        List<Eviction> evictions = List.of(Eviction.ofKey("products", "other"));
        assertThat(a.tier.evict(evictions, evictions, 0, Urgency.CALLER))
                .isCompletedWithValue(new RemoteTier.Evicted(evictions, List.of()));
        assertThat(a.tier.logTimeout()).isZero();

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
        long version = a.store("k", "old");

        redis.restart();

        Lease lease = a.awaitLease("k");
        eventually().until(() -> b.acquire("k") instanceof AcquireResult.Busy);
        a.complete(lease, "new");
        b.awaitMessage("freed k");
        assertThat(b.findsVersion("k", version)).isFalse();
    }

    @Test
    void stepsOnAHalfOpenSocketEndAndTheSocketIsReplaced() {
        Instance a = fleet.join(proxy);
        Lease completed = a.lease("completed");
        Lease released = a.lease("released");

        proxy.silence();
        var acquire = a.entries.acquire(List.of(Instance.ask("k")));
        var complete = a.entries.complete(
                List.of(new Loaded(completed, Snapshot.sharing("value"), Instance.ORIGIN, a.freshFor(MINUTE))));
        a.release(released, Release.FAILED);

        assertThat(acquire.join()).containsExactly(new AcquireResult.Unavailable());
        assertThat(complete.join()).containsExactly(StoreResult.FAILED);
        assertThat(a.leases()).isZero();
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
    void aSilentlyDeadSubscriptionIsCoveredByTheLogAndThenReplaced() {
        Instance a = fleet.join(redis);
        Instance b = fleet.join(proxy);
        proxy.dropSubscriptions();

        LogPage page = a.evict(List.of("k")).get(0);
        assertThat(b.readLog(page.after().sequence(), 1).page()).isEqualTo(page);
        eventually().until(() -> proxy.connections() == 1);
        assertThat(b.heard).isEmpty();

        proxy.heal();
        eventually().until(() -> {
            a.evict("later");
            return b.heard.contains("evicted later");
        });
    }
}
