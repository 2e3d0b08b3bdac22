package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.behaviour.instances.Database.Gate;
import dev.stampede.behaviour.instances.Deployment.Held;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One key in constant demand on three instances, which share a fake clock. */
@UsesRedis
class HotKeyTest {

    /** Long beside the real time that passes in Redis meanwhile. A refresh ahead starts three times this early. */
    private static final Duration LOAD = Duration.ofSeconds(20);

    private static final Duration TTL = Duration.ofHours(1);
    private static final int CALLERS = 30;

    private final FakeTime time = new FakeTime();

    @AutoClose
    private final Deployment deployment = new Deployment().with(time);

    @Test
    void withRefreshAheadEachExpiryCostsOneLoadAndOneWaitOnEachInstance() {
        List<Instance> instances = deployment.start(3);

        expireTwentyTimes(instances, TTL.minusSeconds(35), 3);

        assertThat(instances).allSatisfy(instance -> {
            assertThat(instance.app().calls("prices", "stale")).isZero();
            assertThat(instance.calls("joined", "local")).isZero();
            assertThat(instance.calls("hit", "local")).isEqualTo(20 * (CALLERS / 3 - 1));
        });
    }

    @Test
    void withStaleWhileRevalidateEachExpiryCostsOneLoadAndNoWait() {
        List<Instance> instances = deployment
                .with("stampede.caches.prices.stale-while-revalidate=10m")
                .start(3);

        expireTwentyTimes(instances, TTL.plusMinutes(1), 0);

        assertThat(instances)
                .allSatisfy(
                        instance -> assertThat(instance.calls("stale", "local")).isEqualTo(20 * CALLERS / 3));
    }

    @Test
    void aDatabaseThatFailsForAMinuteSeesSpacedAttemptsAndNoCallerFails() {
        List<Instance> instances = deployment
                .with("stampede.caches.prices.stale-if-error=2m", "stampede.redis.recheck=3s")
                .start(3);
        instances.forEach(instance -> instance.price("a"));
        deployment.database.down = true;
        time.advance(TTL);

        for (int call = 0; call < 60_000; call++) {
            assertThat(instances.get(call % 3).price("a")).isEqualTo(10);
            time.advance(Duration.ofMillis(1));
        }

        // Each instance tries at once, and then after 0.25, 0.5, 1, 2, 4 and 8 s, and four times after 10 s.
        assertThat(deployment.database.loads("a") - 1).isEqualTo(3 * 11);
        time.advance(Duration.ofMinutes(1));
        assertThat(instances)
                .allSatisfy(instance ->
                        assertThatThrownBy(() -> instance.price("a")).isInstanceOf(Database.Down.class));
    }

    /** Sends a herd at this age of each entry. All but so many calls must return while the load is held. */
    private void expireTwentyTimes(List<Instance> instances, Duration age, int waiting) {
        Held first = deployment.hold(instances.get(0), "a");
        time.advance(LOAD);
        first.finish();
        instances.stream().skip(1).forEach(instance -> instance.price("a"));

        for (int expiry = 1; expiry <= 20; expiry++) {
            int old = 9 + expiry;
            deployment.database.set("a", old + 1);
            Gate gate = deployment.database.hold();
            time.advance(age);

            var calls = Calls.herd(CALLERS, caller -> instances.get(caller % 3).price("a"));
            gate.awaitLoad();
            App.eventually(
                    () -> assertThat(calls).filteredOn(call -> !call.isDone()).hasSize(waiting));
            time.advance(LOAD);
            gate.open();

            assertThat(Calls.results(calls)).filteredOn(price -> price == old).hasSize(CALLERS - waiting);
            instances.forEach(instance -> instance.app().awaitIdle());
            assertThat(deployment.database.loads("a")).isEqualTo(1 + expiry);
        }
    }
}
