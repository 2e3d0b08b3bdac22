package dev.stampede.redis;

import static dev.stampede.redis.Instance.MINUTE;
import static dev.stampede.redis.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Lease;
import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.remote.RemoteRegion.StoreResult;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.core.StringRedisTemplate;

@UsesRedis
class LeaseLifeTest {

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final RedisServer redis = fleet.server();

    @BeforeEach
    void shortenLeases() {
        fleet.lease = Duration.ofMillis(900);
    }

    @Test
    void aLoadThatIsSlowerThanItsLeaseKeepsIt() {
        Instance a = fleet.join(redis);
        Instance b = fleet.join(redis);
        Lease lease = a.lease("k");

        eventually().during(fleet.lease.multipliedBy(2)).until(() -> b.acquire("k") instanceof AcquireResult.Busy);

        assertThat(b.leases()).isZero();
        assertThat(a.complete(lease, "value")).isEqualTo(StoreResult.PUBLISHED);
    }

    @Test
    void waitersAreToldOfALapseForAsLongAsTheSuccessorLoads() {
        FaultProxy proxy = fleet.proxy(redis);
        Instance successor = fleet.join(redis);
        Instance waiter = fleet.join(redis);
        fleet.join(proxy).lease("k");
        assertThat(((AcquireResult.Busy) waiter.acquire("k")).afterLapse()).isFalse();

        proxy.cut();
        successor.awaitLease("k");

        eventually()
                .during(fleet.lease)
                .until(() -> waiter.acquire("k") instanceof AcquireResult.Busy busy && busy.afterLapse());
    }

    @Test
    void aRenewalThatFollowsTheStoreDoesNotShortenTheValuesLife() {
        fleet.lease = Duration.ofMillis(300);
        FaultProxy proxy = fleet.proxy(redis);
        Instance a = fleet.join(proxy);
        Lease lease = a.lease("k");

        // The lease is renewed until the reply comes.
        proxy.delay(Direction.REPLIES, Duration.ofMillis(500));
        a.complete(lease, "value");

        assertThat((Long) redis.command("TTL", fleet.key("k"))).isGreaterThan(30);
    }

    @Test
    void aLoadDoesNotShortenTheLifeOfAnotherFormatsValue() {
        redis.command("HSET", fleet.key("k"), "1:v:method", "value");
        redis.command("EXPIRE", fleet.key("k"), "86400");

        fleet.join(redis).store("k", "value");

        assertThat((Long) redis.command("TTL", fleet.key("k"))).isGreaterThan(80_000);
    }

    @Test
    void aHolderThatStallsIsReplacedAndThenHarmsNobody() {
        FaultProxy proxy = fleet.proxy(redis);
        Instance a = fleet.join(proxy);
        fleet.lease = MINUTE;
        Instance b = fleet.join(redis);
        Lease stalled = a.lease("k");
        Lease stalledToo = a.lease("other");

        proxy.hold(Direction.REQUESTS);
        b.complete(b.awaitLease("k"), "new");
        b.awaitLease("other");
        proxy.heal();

        assertThat(a.complete(stalled, "old")).isEqualTo(StoreResult.WITHHELD);
        assertThat(a.read("k")).isEqualTo("new");
        a.release(stalledToo, Release.FAILED);
        a.findsBusy("other");
    }

    @Test
    void aLoadPastItsTimeoutLosesTheLeaseButKeepsTheHashAndStillStores() {
        Instance a = fleet.join(redis).use("method", Duration.ofMillis(300));
        Instance b = fleet.join(redis);
        assertThat(a.entries.leaseTime()).isEqualTo(Duration.ofMillis(100));
        Lease hung = a.lease("k");

        b.release(b.awaitLease("k"), Release.ABANDONED);
        redis.command("PEXPIRE", fleet.key("k"), "2000");

        eventually().until(() -> (Long) redis.command("PTTL", fleet.key("k")) > 2000);
        assertThat(a.complete(hung, "late")).isEqualTo(StoreResult.PUBLISHED);
        assertThat(b.read("k")).isEqualTo("late");
    }

    @Test
    void aStopFreesLeasesLeavesNothingRunningAndMayBeFollowedByAStart() {
        fleet.lease = MINUTE;
        FaultProxy proxy = fleet.proxy(redis);
        Instance b = fleet.join(redis);
        List<Thread> before = tierThreads();
        Instance a = fleet.join(proxy);
        assertThat(tierThreads()).hasSize(before.size() + 2);
        long stored = a.store("stored", "old");
        Lease lease = a.lease("k");

        a.tier.stop();

        assertThat(tierThreads()).hasSameElementsAs(before);
        assertThat(a.leases()).isZero();
        b.lease("k");
        eventually().until(() -> proxy.connections() == 0);
        a.findsUnavailable("k");
        assertThat(a.complete(lease, "value")).isEqualTo(StoreResult.FAILED);
        assertThat(a.findsVersion("stored", stored)).isFalse();

        a.tier.start();
        a.awaitUp().evict("stored");
        b.awaitMessage("evicted stored");
        a.findsBusy("k");
    }

    @Test
    void aStopLeavesTheApplicationsConnectionOpen() {
        Instance a = fleet.join(redis);
        StringRedisTemplate template = new StringRedisTemplate(a.factory);
        template.opsForValue().set("mine", "value");

        a.tier.stop();

        assertThat(template.opsForValue().get("mine")).isEqualTo("value");
    }

    private static List<Thread> tierThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("stampede-redis"))
                .toList();
    }
}
