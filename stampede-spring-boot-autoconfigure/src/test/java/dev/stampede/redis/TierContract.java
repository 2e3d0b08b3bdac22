package dev.stampede.redis;

import static dev.stampede.redis.Instance.MINUTE;
import static dev.stampede.redis.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.SharedEntries.Answer;
import dev.stampede.core.SharedEntries.Ask;
import dev.stampede.core.SharedEntries.Lease;
import dev.stampede.core.SharedEntries.Loaded;
import dev.stampede.core.SharedEntries.Release;
import dev.stampede.core.SharedEntries.Standing;
import dev.stampede.core.SharedEntries.Version;
import dev.stampede.value.copy.Snapshot;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The whole contract, which each topology keeps: {@link LeaseContract}, and here evictions, keys and batches. */
abstract class TierContract extends LeaseContract {

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEvictionVoidsValuesAndRunningLoadsAndReachesOnlyTheOthers(boolean all) {
        Version stored = b.store("k", "old");
        Lease running = b.sharedLease("k");
        Lease outrun = b.sharedLease("k");

        (all ? a.cache.evictAll() : a.cache.evict(List.of("k"))).join();

        assertThat(b.confirm("k", stored)).isEqualTo(Standing.GONE);
        assertThat(b.complete(running, "old")).isEqualTo(Standing.GONE);
        Answer.Leased next = (Answer.Leased) a.acquire("k");
        assertThat(next.old()).isNull();
        assertThat(b.complete(outrun, "old")).isEqualTo(Standing.GONE);
        b.findsBusy("k");
        a.complete(next.lease(), "new");
        assertThat(b.confirm("k", stored)).isEqualTo(Standing.GONE);
        assertThat(b.read("k")).isEqualTo("new");

        b.awaitMessage(all ? "evicted all" : "evicted k");
        a.awaitMessage("freed k");
        assertThat(a.heard).isEmpty();
    }

    @Test
    void instancesThatMissedAnEvictAllReadNothingOldAndStillLoadOnce() {
        List<Instance> four = List.of(a, b, fleet.join(redis()), fleet.join(redis()));
        for (int round = 0; round < 25; round++) {
            Instance any = four.get(round % 4);
            assertThat(any.complete(herd(four, "k"), "value")).isEqualTo(Standing.CURRENT);
            command("DEL", fleet.generationKey());
        }
    }

    @Test
    void anOutdatedInstanceLeavesTheNewLeaseAlone() {
        b.store("k", "old");
        command("DEL", fleet.generationKey());
        Lease lease = a.lease("k");

        b.findsBusy("k");

        assertThat(a.complete(lease, "new")).isEqualTo(Standing.CURRENT);
    }

    @Test
    void aHashIsWipedEvenIfItsGenerationLooksNewerAfterAClockStep() {
        a.store("k", "old");

        command("SET", fleet.generationKey(), "1-early");

        b.store("k", "new");
        assertThat(b.read("k")).isEqualTo("new");
    }

    @Test
    void aCopyWithoutAVersionIsGoneAndLeavesNothingBehind() {
        assertThat(a.confirm("k", null)).isEqualTo(Standing.GONE);
        assertThat(masters()).flatMap(this::keys).isEmpty();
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
    void aBatchIsAnsweredInOrder() {
        List<String> digests = IntStream.range(0, 1200).mapToObj(i -> "k" + i).toList();
        List<Ask> asks = digests.stream().map(Instance::ask).toList();
        List<Answer> leased = a.entries.acquire(asks).join();
        List<Loaded> loads = IntStream.range(0, digests.size())
                .mapToObj(i -> new Loaded(
                        ((Answer.Leased) leased.get(i)).lease(), Snapshot.sharing(digests.get(i)), a.freshFor(MINUTE)))
                .toList();

        assertThat(a.entries.complete(loads).join()).hasSameSizeAs(digests).containsOnly(Standing.CURRENT);
        assertThat(b.entries.acquire(asks).join())
                .map(answer -> ((Answer.Found) answer).value().decoder().get().get())
                .isEqualTo(digests);

        a.cache.evict(digests).join();
        eventually().until(() -> b.heard.size() == digests.size());
        assertThat(b.entries.acquire(asks).join()).hasOnlyElementsOfType(Answer.Leased.class);
    }

    @Test
    void everyStepSurvivesTheLossOfItsScript() {
        masters().forEach(master -> master.command("SCRIPT", "FLUSH"));

        Version version = a.store("k", "value");

        assertThat(b.confirm("k", version)).isEqualTo(Standing.CURRENT);
        a.release(a.lease("other"), Release.FAILED);
        b.awaitLease("other");
        assertThat(a.tier.errors() + b.tier.errors()).isZero();
    }

    @Test
    void aFlushIsAMissWithOneLoad() {
        Version version = a.store("k", "old");
        Lease running = b.sharedLease("k");

        masters().forEach(master -> master.command("FLUSHALL"));

        assertThat(b.complete(running, "old")).isEqualTo(Standing.GONE);
        herd(List.of(a, b), "k");
        assertThat(a.confirm("k", version)).isEqualTo(Standing.GONE);
    }
}
