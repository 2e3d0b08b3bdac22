package dev.stampede.redis;

import static dev.stampede.redis.Instance.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.remote.RemoteRegion.Lease;
import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.remote.RemoteRegion.StoreResult;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The whole contract, which each topology keeps: that of any remote tier, and what is particular to Redis. */
abstract class TierContract extends EvictionContract {

    abstract RedisEndpoint redis();

    abstract List<RedisServer> masters();

    @Override
    Instance newInstance() {
        return fleet.join(redis());
    }

    @Override
    void flush() {
        masters().forEach(master -> master.command("FLUSHALL"));
    }

    /** Sends a command, whose second word is a key that exists, to the master that has the key. */
    Object command(String... words) {
        return masters().stream()
                .filter(master -> !master.strings("KEYS", words[1]).isEmpty())
                .findFirst()
                .orElseThrow()
                .command(words);
    }

    List<String> keys(RedisServer master) {
        return master.strings("KEYS", "stampede:" + fleet.namespace + "*");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 36_525})
    void aHashOutlastsItsLongestLivedValueAndTheGenerationOutlastsTheHash(long days) {
        Duration life = Duration.ofDays(days);
        a.complete(a.lease("k"), "long", a.freshFor(life));
        b.use("other", MINUTE).store("k", "short");

        long hash = (Long) command("PTTL", fleet.key("k"));
        assertThat(hash).isBetween(life.minus(MINUTE).toMillis(), life.toMillis() + 1);
        assertThat((Long) command("PTTL", fleet.generationKey())).isBetween(hash, hash + 2 * 3_600_000);
    }

    @Test
    void instancesThatMissedAnEvictAllReadNothingOldAndStillLoadOnce() {
        List<Instance> four = List.of(a, b, fleet.join(redis()), fleet.join(redis()));
        for (int round = 0; round < 25; round++) {
            Instance any = four.get(round % 4);
            assertThat(any.complete(herd(four, "k"), "value")).isEqualTo(StoreResult.PUBLISHED);
            command("DEL", fleet.generationKey());
        }
    }

    @Test
    void anOutdatedInstanceLeavesTheNewLeaseAlone() {
        b.store("k", "old");
        command("DEL", fleet.generationKey());
        Lease lease = a.lease("k");

        b.findsBusy("k");

        assertThat(a.complete(lease, "new")).isEqualTo(StoreResult.PUBLISHED);
    }

    @Test
    void aHashIsWipedEvenIfItsGenerationLooksNewerAfterAClockStep() {
        a.store("k", "old");

        command("SET", fleet.generationKey(), "1-early");

        b.store("k", "new");
        assertThat(b.read("k")).isEqualTo("new");
    }

    @Test
    void awkwardDigestsAreKeysOfTheirOwn() {
        List<String> digests = List.of("a", "{x}", "}{", "", "a b", "a+b", "a:b", "%", "é");
        digests.forEach(digest -> a.store(digest, "value of " + digest));

        for (String digest : digests) {
            assertThat(b.read(digest)).isEqualTo("value of " + digest);
            a.evict(digest);
            b.awaitMessage("evicted " + digest);
            Lease lease = b.lease(digest);
            a.findsBusy(digest);
            b.release(lease, Release.FAILED);
            a.awaitMessage("freed " + digest);
        }
    }

    @Test
    void awkwardNamesStayApartAndSpreadOverTheMasters() {
        Instance first = fleet.start(redis().connectionFactory(), fleet.namespace + ":{x}", "y z")
                .awaitUp();
        Instance second = fleet.start(redis().connectionFactory(), fleet.namespace, "{x}:y z")
                .awaitUp();

        for (int i = 0; i < 40; i++) {
            first.store("k" + i, "first");
            second.store("k" + i, "second");
        }

        assertThat(masters())
                .allSatisfy(
                        master -> assertThat(keys(master)).hasSizeGreaterThan(2).noneMatch(key -> key.contains("{")));
    }

    @Test
    void everyStepSurvivesTheLossOfItsScript() {
        masters().forEach(master -> master.command("SCRIPT", "FLUSH"));

        long version = a.store("k", "value");

        assertThat(b.findsVersion("k", version)).isTrue();
        a.release(a.lease("other"), Release.FAILED);
        b.awaitLease("other");
        assertThat(a.tier.errors() + b.tier.errors()).isZero();
    }
}
