package dev.stampede.redis;

import static dev.stampede.redis.Instance.MINUTE;
import static dev.stampede.redis.Instance.TOO_LARGE;
import static dev.stampede.redis.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.Deadlines;
import dev.stampede.core.SharedEntries.Answer;
import dev.stampede.core.SharedEntries.Ask;
import dev.stampede.core.SharedEntries.Claim;
import dev.stampede.core.SharedEntries.Lease;
import dev.stampede.core.SharedEntries.Release;
import dev.stampede.core.SharedEntries.Standing;
import dev.stampede.core.SharedEntries.Takes;
import dev.stampede.core.SharedEntries.Version;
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
        assertThat(a.tier.leases()).isOne();

        assertThat(a.complete(lease, "value")).isEqualTo(Standing.CURRENT);

        b.awaitMessage("freed k");
        a.awaitMessage("freed k");
        assertThat(b.read("k")).isEqualTo("value");
        assertThat(b.find("k").version()).isEqualTo(lease.version());
        assertThat(a.tier.leases() + a.tier.errors() + b.tier.errors()).isZero();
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
        herd(List.of(a, b, fleet.join(redis()), fleet.join(redis())), "k");
    }

    @Test
    void aLateLoadNeitherOverwritesALaterOneNorFreesItsLease() {
        Lease first = a.sharedLease("k");
        Lease second = a.sharedLease("k");
        Lease third = b.lease("k");

        assertThat(a.complete(first, "first")).isEqualTo(Standing.CURRENT);
        assertThat(b.read("k")).isEqualTo("first");
        assertThat(a.acquire(new Ask("k", null, Takes.NOTHING, Claim.EXCLUSIVE)))
                .isInstanceOf(Answer.Busy.class);

        assertThat(b.complete(third, "third")).isEqualTo(Standing.CURRENT);
        assertThat(a.complete(second, "second")).isEqualTo(Standing.SUPERSEDED);
        assertThat(a.read("k")).isEqualTo("third");
        assertThat(a.confirm("k", first.version())).isEqualTo(Standing.SUPERSEDED);
        assertThat(a.confirm("k", third.version())).isEqualTo(Standing.CURRENT);
    }

    @Test
    void aSharedLeaseThatFailsLeavesAnothersInPlace() {
        b.lease("k");

        a.release(a.sharedLease("k"), Release.FAILED);

        a.findsBusy("k");
    }

    @Test
    void aRejectedVersionIsNotSentAgainAndGetsOverwritten() {
        Version rejected = a.store("k", "old");
        Ask ask = new Ask("k", rejected, Takes.FRESH, Claim.EXCLUSIVE);

        Answer.Leased leased = (Answer.Leased) b.acquire(ask);
        assertThat(leased.old()).isNull();
        assertThat(a.acquire(ask)).isEqualTo(new Answer.Busy(null));
        b.complete(leased.lease(), "new");

        assertThat(a.acquire(ask)).isInstanceOf(Answer.Found.class);
        assertThat(a.read("k")).isEqualTo("new");
    }

    @Test
    void anExpiredValueIsTakenOrOfferedAsItsDeadlinesAllow() {
        long now = a.nanoTime();
        long later = now + MINUTE.toNanos();
        a.complete(a.sharedLease("stale"), "old", new Deadlines(now, now, later, now));
        a.complete(a.sharedLease("fallback"), "old", new Deadlines(now, now, now, later));
        a.complete(a.sharedLease("dead"), "old", new Deadlines(now, now, now, now));

        assertThat(b.acquire(new Ask("stale", null, Takes.STALE, Claim.EXCLUSIVE)))
                .isInstanceOf(Answer.Found.class);
        assertThat(((Answer.Leased) b.acquire("stale")).old().decoder().get().get())
                .isEqualTo("old");
        assertThat(((Answer.Leased) b.acquire(new Ask("fallback", null, Takes.STALE, Claim.EXCLUSIVE))).old())
                .isNotNull();
        assertThat(((Answer.Leased) b.acquire("dead")).old()).isNull();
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
        long hash = (Long) command("PTTL", fleet.key("k"));
        assertThat(hash).isBetween((life - minute) / 1_000_000, life / 1_000_000 + 1);
        assertThat((Long) command("PTTL", fleet.generationKey())).isBetween(hash, hash + 2 * 3_600_000);
    }

    @Test
    void methodsOfOneNameKeepTheirOwnValuesInAHashThatOutlastsThemAll() {
        b.use("other", true, MINUTE);
        a.complete(a.lease("k"), "long", a.freshFor(Duration.ofDays(1)));

        b.store("k", "short");

        assertThat(a.read("k")).isEqualTo("long");
        assertThat(b.read("k")).isEqualTo("short");
        assertThat((Long) command("PTTL", fleet.key("k")))
                .isGreaterThan(Duration.ofHours(23).toMillis());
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
        eventually().until(() -> b.acquire("k") instanceof Answer.Busy);
    }

    @Test
    void anUnpublishableResultHidesTheOldValueAndLeavesEveryCopyCurrent() {
        Version published = a.store("k", "old");
        Lease late = b.sharedLease("k");
        Lease first = a.lease(new Ask("k", published, Takes.FRESH, Claim.EXCLUSIVE));

        assertThat(a.complete(first, TOO_LARGE)).isEqualTo(Standing.CURRENT);
        assertThat(b.complete(late, "older")).isEqualTo(Standing.CURRENT);

        assertThat(a.warnings).hasSize(1);
        Lease second = b.lease("k");
        Lease third = a.lease("k");
        assertThat(b.complete(second, TOO_LARGE)).isEqualTo(Standing.CURRENT);
        assertThat(a.confirm("k", first.version())).isEqualTo(Standing.CURRENT);

        a.complete(third, "small");
        assertThat(b.confirm("k", second.version())).isEqualTo(Standing.SUPERSEDED);
        Ask refresh = new Ask("k", null, Takes.NOTHING, Claim.EXCLUSIVE);
        a.lease(refresh);
        assertThat(b.acquire(refresh)).isInstanceOf(Answer.Busy.class);
    }

    @Test
    void aLocalOnlyValueIsNeverBusyOrFoundButIsEvicted() {
        a.use("method", false, MINUTE);
        b.use("method", false, MINUTE);
        Lease first = a.lease("k");
        Version second = b.store("k", "secret");

        assertThat(a.complete(first, TOO_LARGE)).isEqualTo(Standing.CURRENT);

        assertThat(a.warnings).isEmpty();
        assertThat(command("HVALS", fleet.key("k")).toString()).doesNotContain("secret");
        assertThat((Long) command("PTTL", fleet.key("k"))).isGreaterThan(30_000);
        assertThat(a.confirm("k", first.version())).isEqualTo(Standing.CURRENT);
        a.evict("k");
        assertThat(b.confirm("k", second)).isEqualTo(Standing.GONE);
    }
}
