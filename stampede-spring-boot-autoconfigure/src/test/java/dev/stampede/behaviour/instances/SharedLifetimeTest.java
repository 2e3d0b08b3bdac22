package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.TimeSource;
import dev.stampede.behaviour.instances.Database.Gate;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@UsesRedis
class SharedLifetimeTest {

    @AutoClose
    private final Deployment deployment = new Deployment();

    private final Database database = deployment.database;
    private final FakeTime time = new FakeTime();

    @Test
    void anEntryExpiresAtTheSameTimeOnEveryInstance() {
        deployment.with(time).with("stampede.caches.prices.ttl=60m", "stampede.caches.prices.jitter=30m");
        List<Instance> instances = deployment.start(3);
        List<String> ids = IntStream.range(0, 60).mapToObj(String::valueOf).toList();
        instances.forEach(instance -> ids.forEach(instance::price));
        ids.forEach(id -> database.set(id, 12));

        List<Map<String, Integer>> expiries = List.of(new HashMap<>(), new HashMap<>(), new HashMap<>());
        for (int minute = 1; minute <= 90; minute++) {
            time.advance(Duration.ofMinutes(1));
            for (int i = 0; i < instances.size(); i++) {
                for (String id : ids) {
                    if (instances.get(i).price(id) == 12) {
                        expiries.get(i).putIfAbsent(id, minute);
                    }
                }
            }
        }

        Map<String, Integer> onLoader = expiries.get(0);
        assertThat(onLoader.values())
                .hasSize(60)
                .allMatch(minute -> minute >= 60)
                .anyMatch(minute -> minute <= 70)
                .anyMatch(minute -> minute > 80);
        // The others count the real time that the entry spent in Redis, which can cross into the minute before.
        onLoader.forEach((id, minute) -> assertThat(expiries)
                .allSatisfy(expiry -> assertThat(expiry.get(id)).isBetween(minute - 1, minute)));
    }

    @ParameterizedTest
    @ValueSource(ints = {-10, 10})
    void aLateFirstReadByAnInstanceWithAWrongClockDoesNotProlongAnEntry(int minutesOff) {
        Duration ttl = Duration.ofSeconds(1);
        Duration off = Duration.ofMinutes(minutesOff);
        Instance a = deployment.with("stampede.caches.prices.ttl=" + ttl).start();
        Instance b = deployment
                .with(new TimeSource() {
                    @Override
                    public long nanoTime() {
                        return System.nanoTime() + off.toNanos();
                    }

                    @Override
                    public Instant instant() {
                        return Instant.now().plus(off);
                    }
                })
                .start();

        // On a busy machine B may come too late for the entry, and then another key is tried.
        String id;
        long loaded;
        int attempts = 0;
        do {
            assertThat(attempts++).isLessThan(20);
            id = "attempt " + attempts;
            a.store(id);
            loaded = System.nanoTime();
            database.set(id, 12);
            awaitAge(loaded, ttl.multipliedBy(3).dividedBy(4));
        } while (b.price(id) != 10);
        awaitAge(loaded, ttl);

        assertThat(b.price(id)).isEqualTo(12);
    }

    @Test
    void aColdInstanceIsServedStaleFromRedisWhileItRefreshes() {
        Instance cold = coldInstanceAfterExpiry("stampede.caches.prices.stale-while-revalidate=1h");
        Gate refresh = database.hold();

        assertThat(cold.price("a")).isEqualTo(10);

        assertThat(cold.calls("stale", "redis")).isOne();
        refresh.awaitLoad();
        refresh.open();
        cold.awaitPrice("a", 12);
    }

    @Test
    void aColdInstanceWhoseLoadFailsFallsBackOnTheValueInRedis() {
        Instance cold = coldInstanceAfterExpiry("stampede.caches.prices.stale-if-error=1h");
        database.down = true;

        assertThat(cold.price("a")).isEqualTo(10);

        assertThat(database.loads("a")).isEqualTo(2);
        assertThat(cold.app().calls("prices", "stale")).isOne();
    }

    @Test
    void aRefreshReachesTheOthersWhoKeepTheOldValueMeanwhile() {
        deployment.with(time).with("stampede.redis.recheck=3s");
        Instance a = deployment.start();
        Instance b = deployment.start();
        Instance c = deployment.start();
        b.store("a");
        database.set("a", 12);
        Gate gate = database.hold();

        var refresh = Calls.async(() -> a.app().stampede().refresh(() -> a.price("a")));
        gate.awaitLoad();
        assertThat(b.price("a")).isEqualTo(10);
        assertThat(c.price("a")).isEqualTo(10);
        gate.open();

        assertThat(refresh.join()).isEqualTo(12);
        assertThat(deployment.start().price("a")).isEqualTo(12);
        time.advance(Duration.ofSeconds(4));
        assertThat(b.price("a")).isEqualTo(12);
        assertThat(c.price("a")).isEqualTo(12);
        assertThat(database.loads("a")).isEqualTo(2);
    }

    @Test
    void refreshesOnTwoInstancesAtOnceRunOneLoad() {
        List<Instance> instances = deployment.start(2);
        instances.get(0).store("a");
        database.set("a", 12);
        Gate gate = database.hold();

        var refreshes = Calls.herd(2, caller -> {
            Instance instance = instances.get(caller);
            return instance.app().stampede().refresh(() -> instance.price("a"));
        });
        App.eventually(() -> assertThat(instances)
                .anyMatch(instance -> instance.app().meters("prices").waiters() == 1));
        gate.open();

        assertThat(Calls.results(refreshes)).containsOnly(12);
        assertThat(database.loads("a")).isEqualTo(2);
    }

    private Instance coldInstanceAfterExpiry(String window) {
        deployment.with("stampede.caches.prices.ttl=100ms", window).start().price("a");
        awaitAge(System.nanoTime(), Duration.ofMillis(100));
        database.set("a", 12);
        return deployment.start();
    }

    /** Entries in Redis age in real time. */
    private static void awaitAge(long since, Duration age) {
        App.eventually(() -> assertThat(System.nanoTime() - since).isGreaterThan(age.toNanos()));
    }
}
