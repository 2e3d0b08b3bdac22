package dev.stampede.redis;

import static dev.stampede.redis.Instance.MINUTE;
import static dev.stampede.redis.Instance.TOO_LARGE;
import static dev.stampede.redis.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.remote.RemoteRegion.Accepts;
import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Ask;
import dev.stampede.core.remote.RemoteRegion.Lease;
import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.remote.RemoteRegion.StoreResult;
import dev.stampede.core.store.Deadlines;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who loads, and what becomes of the result. */
abstract class LeaseContract extends Contract {

    @Test
    void oneInstanceLoadsAndTheWaiterIsWokenToItsValue() {
        Lease lease = a.lease("k");
        b.findsBusy("k");
        assertThat(a.leases()).isOne();

        assertThat(a.complete(lease, "value")).isEqualTo(StoreResult.PUBLISHED);

        b.awaitMessage("freed k");
        a.awaitMessage("freed k");
        assertThat(b.read("k")).isEqualTo("value");
        assertThat(b.find("k").origin().stamp()).isEqualTo(Instance.ORIGIN.stamp());
        assertThat(b.find("k").origin().dependencies().toArray()).containsExactly(1, 3);
        assertThat(b.find("k").version()).isEqualTo(lease.version());
        assertThat(a.leases() + a.tier.errors() + b.tier.errors()).isZero();
    }

    @Test
    void nobodyIsWokenUnlessSomebodyWaits() {
        a.store("k", null);
        a.evict("k");

        b.awaitMessage("evicted k");
        assertThat(b.heard).isEmpty();
    }

    @Test
    void aColdStartOfFourInstancesGivesOneLease() {
        herd(List.of(a, b, newInstance(), newInstance()), "k");
    }

    @Test
    void aLateLoadNeitherOverwritesALaterOneNorFreesItsLease() {
        Lease first = a.sharedLease("k");
        Lease second = a.sharedLease("k");
        Lease third = b.lease("k");

        assertThat(a.complete(first, "first")).isEqualTo(StoreResult.PUBLISHED);
        assertThat(b.read("k")).isEqualTo("first");
        assertThat(a.acquire(new Ask("k", "", Accepts.NOTHING, true))).isInstanceOf(AcquireResult.Busy.class);

        assertThat(b.complete(third, "third")).isEqualTo(StoreResult.PUBLISHED);
        assertThat(a.complete(second, "second")).isEqualTo(StoreResult.WITHHELD);
        assertThat(a.read("k")).isEqualTo("third");
        assertThat(a.findsVersion("k", first.version())).isFalse();
        assertThat(a.findsVersion("k", third.version())).isTrue();
    }

    @Test
    void aSharedLeaseThatFailsLeavesAnothersInPlace() {
        b.lease("k");

        a.release(a.sharedLease("k"), Release.FAILED);

        a.findsBusy("k");
    }

    @Test
    void aRejectedVersionIsNotSentAgainAndGetsOverwritten() {
        long rejected = a.store("k", "old");
        Ask ask = new Ask("k", "", rejected, 0, Accepts.FRESH, true);

        AcquireResult.Leased leased = (AcquireResult.Leased) b.acquire(ask);
        assertThat(leased.value()).isNull();
        assertThat(((AcquireResult.Busy) a.acquire(ask)).value()).isNull();
        b.complete(leased.lease(), "new");

        assertThat(a.acquire(ask)).isInstanceOf(AcquireResult.Found.class);
        assertThat(a.read("k")).isEqualTo("new");
    }

    @Test
    void aValueFromBeforeAKnownEvictionComesWithTheLease() {
        long version = a.store("k", "old");
        long stamp = Instance.ORIGIN.stamp();

        assertThat(b.acquire(new Ask("k", "", 0, stamp, Accepts.FRESH, true))).isInstanceOf(AcquireResult.Found.class);
        AcquireResult answer = b.acquire(new Ask("k", "", 0, stamp + 1, Accepts.FRESH, true));

        assertThat(answer).isInstanceOf(AcquireResult.Leased.class);
        assertThat(answer.value().version()).isEqualTo(version);
    }

    @Test
    void anExpiredValueIsTakenOrOfferedAsItsDeadlinesAllow() {
        long now = a.nanoTime();
        long later = now + MINUTE.toNanos();
        a.complete(a.sharedLease("stale"), "old", new Deadlines(now, now, later, now));
        a.complete(a.sharedLease("fallback"), "old", new Deadlines(now, now, now, later));
        a.complete(a.sharedLease("dead"), "old", new Deadlines(now, now, now, now));

        assertThat(b.acquire(new Ask("stale", "", Accepts.STALE, true))).isInstanceOf(AcquireResult.Found.class);
        assertThat(((AcquireResult.Leased) b.acquire("stale"))
                        .value()
                        .decoder()
                        .get()
                        .get())
                .isEqualTo("old");
        assertThat(((AcquireResult.Leased) b.acquire(new Ask("fallback", "", Accepts.STALE, true))).value())
                .isNotNull();
        assertThat(((AcquireResult.Leased) b.acquire("dead")).value()).isNull();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 36_525})
    void aReaderNeverGetsMoreTimeThanWasDeclared(long days) {
        long life = Duration.ofDays(days).toNanos();
        long minute = MINUTE.toNanos();
        Lease lease = a.lease("k");
        long leasedBy = System.nanoTime();
        long end = a.nanoTime() + life;
        a.complete(lease, "value", new Deadlines(end - 3 * minute, end - 2 * minute, end, end - minute));
        b.clock.set(0);

        long left = life - (System.nanoTime() - leasedBy);
        Deadlines read = b.find("k").deadlines();

        assertThat(read.staleUntil()).isBetween(left - minute, left);
        long stale = read.staleUntil();
        assertThat(read).isEqualTo(new Deadlines(stale - 3 * minute, stale - 2 * minute, stale, stale - minute));
    }

    @Test
    void methodsOfOneNameKeepTheirOwnValues() {
        b.use("other", MINUTE);
        a.complete(a.lease("k"), "long", a.freshFor(Duration.ofDays(1)));

        b.store("k", "short");

        assertThat(a.read("k")).isEqualTo("long");
        assertThat(b.read("k")).isEqualTo("short");
    }

    @Test
    void oneWaiterTakesOverAfterAFailureAndAllLoadAfterASecond() {
        Lease first = a.lease("k");
        b.findsBusy("k");
        a.release(first, Release.FAILED);
        b.awaitMessage("freed k");
        Lease second = b.lease("k");
        a.findsBusy("k");

        b.release(second, Release.FAILED);
        b.awaitMessage("freed k");

        a.lease("k");
        b.lease("k");
    }

    @Test
    void anAbandonedLeaseIsNoFailure() {
        for (int round = 0; round < 3; round++) {
            Lease lease = a.lease("k");
            b.findsBusy("k");
            a.release(lease, Release.ABANDONED);
            b.awaitMessage("freed k");
        }
    }

    @Test
    void everyWaiterLoadsAfterAnUnstorableResultAndLaterHerdsQueueAgain() {
        Lease lease = a.lease("k");
        b.findsBusy("k");

        a.complete(lease, "not kept", a.freshFor(Duration.ZERO));
        b.awaitMessage("freed k");

        b.lease("k");
        a.lease("k");
        eventually().until(() -> b.acquire("k") instanceof AcquireResult.Busy);
    }

    @Test
    void anUnpublishableResultHidesTheOldValueAndLetsEveryInstanceLoad() {
        long published = a.store("k", "old");
        Lease late = b.sharedLease("k");
        Lease first = a.lease(new Ask("k", "", published, 0, Accepts.FRESH, true));

        assertThat(a.complete(first, TOO_LARGE)).isEqualTo(StoreResult.WITHHELD);
        assertThat(b.complete(late, "older")).isEqualTo(StoreResult.WITHHELD);

        assertThat(a.warnings).hasSize(1);
        Lease second = b.lease("k");
        Lease third = a.lease("k");
        assertThat(b.complete(second, TOO_LARGE)).isEqualTo(StoreResult.WITHHELD);
        assertThat(a.findsVersion("k", published)).isFalse();

        a.complete(third, "small");
        assertThat(b.findsVersion("k", second.version())).isFalse();
        Ask refresh = new Ask("k", "", Accepts.NOTHING, true);
        a.lease(refresh);
        assertThat(b.acquire(refresh)).isInstanceOf(AcquireResult.Busy.class);
    }

    @Test
    void aWaiterCanTellOneLoadFromTheNext() {
        Lease first = a.lease("k");
        AcquireResult during = b.acquire("k");
        assertThat(b.acquire("k")).isEqualTo(during);
        a.release(first, Release.ABANDONED);
        a.lease("k");
        assertThat(b.acquire("k")).isInstanceOf(AcquireResult.Busy.class).isNotEqualTo(during);
    }

    @Test
    void variantsOfAKeyKeepTheirOwnValuesAndAreEvictedTogether() {
        Ask variant = new Ask("k", "other", Accepts.FRESH, true);
        a.store("k", "plain");
        a.complete(a.lease(variant), "variant");
        assertThat(b.read("k")).isEqualTo("plain");
        assertThat(((AcquireResult.Found) b.acquire(variant))
                        .value()
                        .decoder()
                        .get()
                        .get())
                .isEqualTo("variant");
        a.evict("k");
        b.lease(variant);
    }
}
