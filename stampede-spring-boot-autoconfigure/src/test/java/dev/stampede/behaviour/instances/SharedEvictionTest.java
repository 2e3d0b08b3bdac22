package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.stampede.behaviour.instances.Database.Gate;
import dev.stampede.behaviour.instances.Deployment.Held;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@UsesRedis
class SharedEvictionTest {

    /** Who evicts, and what. */
    enum Way {
        KEY_ON_A,
        KEY_ON_B,
        ALL_ON_A,
        ALL_ON_B;

        /** Changes the price of "a" to 12, and returns the instance that did. */
        Instance change(Instance a, Instance b) {
            Instance evictor = this == KEY_ON_A || this == ALL_ON_A ? a : b;
            if (this == KEY_ON_A || this == KEY_ON_B) {
                evictor.prices().change("a", 12);
            } else {
                evictor.prices().changeAndEvictAll("a", 12);
            }
            return evictor;
        }
    }

    @AutoClose
    private final Deployment deployment = new Deployment();

    private final FaultProxy proxy = deployment.proxy();
    private final FakeTime time = new FakeTime();

    @ParameterizedTest
    @EnumSource
    void aLoadThatBeganBeforeAnEvictionIsNeverStoredEvenIfTheMessageIsLost(Way way) {
        Instance a = deployment.start(proxy);
        Instance b = deployment.start();
        proxy.dropSubscriptions();
        Held old = deployment.hold(a, "a");

        assertThat(way.change(a, b).price("a")).isEqualTo(12);

        assertThat(old.finish()).isEqualTo(10);
        // No clock moves, so only Redis's refusal of the old result can tell A.
        a.awaitPrice("a", 12);
        assertThat(List.of(b.price("a"), deployment.start().price("a"))).containsOnly(12);
        assertThat(deployment.database.loads("a")).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"KEY_ON_B, 1h", "ALL_ON_B, 1h", "KEY_ON_B, 0s", "ALL_ON_B, 0s"})
    void twoSecondsAfterAnUnheardEvictionNoCallJoinsTheOldLoad(Way way, String ttl) {
        deployment.with(time).with("stampede.redis.recheck=2s", "stampede.caches.prices.ttl=" + ttl);
        Instance a = deployment.start(proxy);
        proxy.dropSubscriptions();
        Held old = deployment.hold(a, "a");
        way.change(a, deployment.start());
        time.advance(Duration.ofSeconds(2));

        assertThat(a.price("a")).isEqualTo(12);
        assertThat(old.finish()).isEqualTo(10);
        assertThat(a.price("a")).isEqualTo(12);
    }

    @ParameterizedTest
    @EnumSource
    void neitherARefreshThatBeganBeforeAnEvictionNorTheStaleValueIsServed(Way way) {
        deployment.with(time).with("stampede.caches.prices.stale-while-revalidate=1h");
        Instance a = deployment.start();
        Instance b = deployment.start();
        a.store("a");
        b.store("a");
        time.advance(Duration.ofMinutes(61));
        deployment.database.set("a", 11);
        Gate refresh = deployment.database.hold();
        assertThat(a.price("a")).isEqualTo(10);
        refresh.awaitLoad();

        assertThat(way.change(a, b).price("a")).isEqualTo(12);
        a.awaitPrice("a", 12);
        b.awaitPrice("a", 12);
        refresh.open();
        a.app().awaitIdle();

        assertThat(List.of(a.price("a"), b.price("a"), deployment.start().price("a")))
                .containsOnly(12);
    }

    @ParameterizedTest
    @EnumSource
    void aValueThatWasOnItsWayFromRedisDuringAnEvictionIsNotKept(Way way) {
        Instance a = deployment.start(proxy);
        Instance b = deployment.start();
        var delayed = readWithHeldReply(a, b);
        String prices = "stampede:test:prices*";
        int keys = deployment.redis.strings("KEYS", prices).size();

        var change = Calls.async(() -> way.change(a, b));
        App.eventually(
                () -> assertThat(deployment.redis.strings("KEYS", prices)).hasSizeLessThan(keys));
        proxy.heal();

        assertThat(change.join().price("a")).isEqualTo(12);
        assertThat(delayed.join()).isIn(10, 12);
        a.awaitPrice("a", 12);
        b.awaitPrice("a", 12);
    }

    @ParameterizedTest
    @CsvSource({"KEY_ON_A, true", "ALL_ON_A, true", "KEY_ON_A, false", "ALL_ON_A, false"})
    void anInstanceWhoseSubscriptionIsDroppedHasTheNewValueAfterOneRecheck(Way way, boolean distributed) {
        deployment
                .with(time)
                .with(
                        "stampede.redis.recheck=1h",
                        "stampede.caches.prices.ttl=2h",
                        "stampede.caches.prices.distributed=" + distributed);
        Instance a = deployment.start();
        Instance b = deployment.start(proxy);
        b.store("a");
        proxy.dropSubscriptions();
        // An instance reads the log when it has subscribed, and that read must not find the eviction.
        proxy.awaitLull();

        way.change(a, b);
        assertThat(b.price("a")).as("the message is lost").isEqualTo(10);
        time.advance(Duration.ofHours(1));

        assertThat(b.price("a")).isEqualTo(12);
    }

    @Test
    void aCallOneRecheckAfterAnUnheardEvictionDoesNotTakeAnOlderResultThatIsNeverStored() {
        Instance a = deployment.with(time).with("stampede.redis.recheck=1h").start(proxy);
        proxy.dropSubscriptions();
        Gate gate = deployment.database.hold();
        var leader = Calls.async(() -> a.prices().unstoredPrice("a"));
        gate.awaitLoad();
        deployment.start().prices().change("a", 12);
        time.advance(Duration.ofHours(1));

        assertThat(a.prices().unstoredPrice("a")).isEqualTo(12);
        gate.open();
        assertThat(leader.join()).isEqualTo(10);
    }

    @Test
    void aCallOneRecheckAfterAnUnheardEvictionDoesNotTakeAnOlderReply() {
        deployment.redis.command("ACL", "SETUSER", "default", "resetchannels");
        Instance a = deployment
                .with(time)
                .with("stampede.redis.recheck=1h", "stampede.caches.prices.ttl=2h")
                .start(proxy);
        Instance b = deployment.start();
        var delayed = readWithHeldReply(a, b);
        b.prices().change("a", 12);
        time.advance(Duration.ofHours(1));

        CompletableFuture<Integer> later = Calls.async(() -> a.price("a"));
        proxy.heal();

        // The first call began before the eviction, so it may have either price.
        assertThat(delayed.join()).isIn(10, 12);
        assertThat(later.join()).isEqualTo(12);
    }

    @ParameterizedTest
    @EnumSource(names = {"KEY_ON_A", "ALL_ON_A"})
    void anEvictionWhileCutOffHoldsThereAtOnceAndElsewhereAfterTheReplay(Way way) {
        Instance a = deployment.with("stampede.redis.recheck=1ms").start(proxy);
        Instance b = deployment.with("stampede.redis.recheck=1000h").start();
        a.store("a");
        b.store("a");
        proxy.cut();

        way.change(a, b);
        assertThat(a.price("a")).isEqualTo(12);
        assertThat(b.price("a")).as("B cannot know yet").isEqualTo(10);
        proxy.heal();

        // A is asked all the while, since the danger lies between its reconnection and its replay.
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofSeconds(20))
                .until(() -> {
                    assertThat(a.price("a")).isEqualTo(12);
                    return b.price("a") == 12;
                });
    }

    /** Has B store 10, and returns a call on A that Redis has answered with it, though the proxy holds the reply. */
    private CompletableFuture<Integer> readWithHeldReply(Instance a, Instance b) {
        deployment.awaitSharing(a, b);
        b.store("a");
        long scripts = deployment.scriptsRun();
        proxy.hold(Direction.REPLIES);
        CompletableFuture<Integer> call = Calls.async(() -> a.price("a"));
        App.eventually(() -> assertThat(deployment.scriptsRun()).isGreaterThan(scripts));
        return call;
    }
}
