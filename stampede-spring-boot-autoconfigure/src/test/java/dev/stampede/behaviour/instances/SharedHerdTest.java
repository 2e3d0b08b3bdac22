package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.behaviour.instances.Database.Gate;
import dev.stampede.behaviour.instances.Deployment.Held;
import dev.stampede.behaviour.instances.Instance.Prices;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

@UsesRedis
class SharedHerdTest {

    @AutoClose
    private final Deployment deployment = new Deployment();

    @Test
    void fourInstancesOfFiftyThreadsRunOneLoadInEachOfThirtyRounds() {
        List<Instance> instances = deployment.start(4);
        for (int round = 0; round < 30; round++) {
            String id = "round " + round;
            assertThat(herd(instances, id)).hasSize(200).containsOnly(10);
            assertThat(deployment.database.loads(id)).as(id).isOne();
        }
        assertThat(calls(instances, "miss", "none")).isEqualTo(30);
        assertThat(calls(instances, "joined", "redis")).isEqualTo(30 * 3);
        assertThat(calls(instances, "joined", "local")).isEqualTo(30 * 196);
    }

    @Test
    void onlyOneCallerOfEachInstanceTalksToRedis() {
        List<Instance> instances = deployment.start(4);
        herd(instances, "warm-up");
        long before = deployment.scriptsRun();
        long start = System.nanoTime();

        herd(instances, "a");

        // Naps of 25, 50, 100 and 200 ms, and then of 250 ms.
        long polls = 4 + Duration.ofNanos(System.nanoTime() - start).toMillis() / 250;
        long leader = 2;
        assertThat(deployment.scriptsRun() - before).isBetween(leader + 3 * 2, leader + 3 * (2 + polls));
    }

    @Test
    void twoHundredKeysAllLoadAtOnce() {
        List<Instance> instances = deployment.start(4);
        List<Gate> gates = Stream.generate(deployment.database::hold).limit(200).toList();

        var calls = Calls.herd(200, caller -> instances.get(caller % 4).price("key " + caller));
        gates.forEach(Gate::awaitLoad);
        gates.forEach(Gate::open);

        assertThat(Calls.results(calls)).containsOnly(10);
        assertThat(calls(instances, "miss", "none")).isEqualTo(200);
    }

    @Test
    void afterAFailureOneWaitingInstanceTakesOver() {
        List<Instance> instances = deployment.start(3);
        Held first = deployment.hold(instances.get(0), "a");
        var waiters = List.of(instances.get(1).waitFor("a"), instances.get(2).waitFor("a"));

        first.gate().fail();

        assertThatThrownBy(first.call()::join).hasCauseInstanceOf(Database.Down.class);
        assertThat(Calls.results(waiters)).containsOnly(10);
        assertThat(deployment.database.loads("a")).isEqualTo(2);
    }

    @Test
    void aNestedCallWaitsForAnotherInstancesLoad() {
        Instance a = deployment.start();
        Held inner = deployment.hold(deployment.start(), "a");

        var outer = Calls.async(() -> a.prices().total("basket", () -> 2 * a.price("a")));
        a.app().awaitWaiters("prices", 1);
        inner.finish();

        assertThat(outer.join()).isEqualTo(20);
        assertThat(deployment.database.loads("a")).isOne();
    }

    @Test
    void loadsThatNeedEachOtherAcrossInstancesBothEnd() {
        List<Instance> instances = deployment.with("stampede.redis.lease=300ms").start(2);
        Phaser bothLead = new Phaser(2);

        var calls = Calls.herd(2, caller -> {
            Prices prices = instances.get(caller).prices();
            return prices.total("key " + caller, () -> {
                bothLead.arriveAndAwaitAdvance();
                return 1 + prices.total("key " + (1 - caller), () -> 1);
            });
        });

        // One gives up on the other. That one then does the same, or finds the result.
        assertThat(Calls.results(calls)).contains(2).isSubsetOf(2, 3);
    }

    @Test
    void aLocalOnlyValueIsLoadedByEachInstanceAndStaysOutOfRedis() {
        deployment.with("stampede.caches.prices.distributed=false");
        Instance a = deployment.start();
        Instance b = deployment.start();
        deployment.database.set("a", 1_234_567_891);

        Held onA = deployment.hold(a, "a");
        assertThat(b.price("a")).isEqualTo(1_234_567_891);
        onA.finish();
        a.store("a");
        b.store("a");

        assertThat(deployment.database.loads("a")).isEqualTo(2);
        assertThat(deployment.redis.strings("KEYS", "stampede:test:prices:*")).isEmpty();
        a.prices().change("a", 12);
        b.awaitPrice("a", 12);
    }

    /** Holds the load until the other 199 callers wait for it. */
    private List<Integer> herd(List<Instance> instances, String id) {
        Gate gate = deployment.database.hold();
        var calls = Calls.herd(200, caller -> instances.get(caller % 4).price(id));
        App.eventually(() -> assertThat(instances.stream()
                        .mapToLong(instance -> instance.app().meters("prices").waiters())
                        .sum())
                .isEqualTo(199));
        gate.open();
        return Calls.results(calls);
    }

    private static long calls(List<Instance> instances, String result, String tier) {
        return instances.stream()
                .mapToLong(instance -> instance.calls(result, tier))
                .sum();
    }
}
