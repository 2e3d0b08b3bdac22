package dev.stampede.redis;

import static dev.stampede.redis.Instance.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.remote.RemoteRegion.Accepts;
import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Ask;
import dev.stampede.core.remote.RemoteRegion.Lease;
import dev.stampede.core.remote.RemoteRegion.Loaded;
import dev.stampede.core.remote.RemoteRegion.StoreResult;
import dev.stampede.core.remote.RemoteRegion.Stored;
import dev.stampede.core.store.Deadlines;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import dev.stampede.value.copy.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What steps cost in round trips and commands. */
@UsesRedis
class CostTest {

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final RedisServer redis = fleet.server();

    @Test
    void aHerdOfFourInstancesTakesFewCommands() {
        List<Instance> four = Stream.generate(() -> fleet.join(redis)).limit(4).toList();
        four.forEach(each -> each.complete(each.sharedLease("warm"), "value"));
        redis.command("CONFIG", "RESETSTAT");

        Lease lease = four.get(0).lease("k");
        four.subList(1, 4).forEach(each -> each.findsBusy("k"));
        four.get(0).complete(lease, "value");
        four.subList(1, 4).forEach(each -> each.find("k"));

        // The heartbeat's DEL and SUBSCRIBE depend on how long this took.
        int commands = Pattern.compile("cmdstat_(?!del|subscribe|config)\\w+:calls=(\\d+)")
                .matcher(redis.command("INFO", "commandstats").toString())
                .results()
                .mapToInt(calls -> Integer.parseInt(calls.group(1)))
                .sum();
        assertThat(commands).isBetween(20, 45);
    }

    @Test
    void aThousandKeysTakeAHandfulOfRoundTrips() {
        FaultProxy proxy = fleet.proxy(redis);
        Instance a = fleet.join(proxy);
        a.store("warm", "value");
        proxy.delay(Direction.REPLIES, Duration.ofMillis(100));
        int before = proxy.roundTrips();

        List<AcquireResult> answers = a.entries.acquire(asks(1000)).join();

        assertThat(answers).hasOnlyElementsOfType(AcquireResult.Leased.class);
        // They need two windows of commands at least.
        assertThat(proxy.roundTrips() - before).isBetween(2, 20);
        proxy.heal();
    }

    @Test
    void aBatchMayTakeLongerThanOneStep() {
        fleet.timeout = Duration.ofSeconds(1);
        FaultProxy proxy = fleet.proxy(redis);
        Instance a = fleet.join(proxy);
        a.store("warm", "value");
        proxy.delay(Direction.REPLIES, fleet.timeout.dividedBy(40));

        List<AcquireResult> answers = a.entries.acquire(asks(10_000)).join();
        proxy.heal();
        List<Loaded> loads = answers.stream()
                .map(answer -> new Loaded(
                        ((AcquireResult.Leased) answer).lease(),
                        Snapshot.sharing("value"),
                        Instance.ORIGIN,
                        a.freshFor(MINUTE)))
                .toList();

        assertThat(a.entries.complete(loads).join()).containsOnly(StoreResult.PUBLISHED);
        assertThat(a.tier.errors()).isZero();
    }

    @Test
    void aRunOfHitsNeedsNoScriptAndStillGetsNoMoreTimeThanWasDeclared() {
        Instance a = fleet.join(redis);
        Instance b = fleet.join(redis);
        Lease lease = a.lease("k");
        a.complete(lease, "value");
        Deadlines byScript = b.find("k").deadlines();
        redis.command("CONFIG", "RESETSTAT");

        for (int i = 0; i < 2000; i++) {
            Stored value = b.find("k");
            assertThat(value.decoder().get().get()).isEqualTo("value");
            assertThat(value.version()).isEqualTo(lease.version());
            assertThat(value.origin().dependencies().toArray()).containsExactly(1, 3);
            assertThat(value.deadlines().end() - byScript.end()).isBetween(-MINUTE.toNanos(), 0L);
        }

        assertThat(redis.command("INFO", "commandstats").toString()).containsPattern("evalsha:calls=\\d{1,2},");
    }

    @ParameterizedTest
    @ValueSource(strings = {"evicted", "expired", "known", "garbled", "evicted by name"})
    void afterARunOfHitsAKeyWithoutAUsableValueStillGetsItsLease(String state) {
        Instance a = fleet.join(redis);
        long version = a.store("k", "value");
        a.store("warm", "value");
        IntStream.range(0, 20).forEach(i -> a.find("warm"));
        long now = a.nanoTime();
        switch (state) {
            case "evicted" -> a.evict("k");
            case "expired" ->
                a.complete(a.sharedLease("k"), "old", new Deadlines(now, now, now, now + MINUTE.toNanos()));
            case "garbled" -> redis.command("SET", fleet.key("k"), "junk");
            case "evicted by name" -> {
                a.evictAll();
                a.store("warm", "new");
            }
            default -> {}
        }
        IntStream.range(0, 20).forEach(i -> a.find("warm"));

        a.lease(new Ask("k", "", state.equals("known") ? version : 0, 0, Accepts.FRESH, true));
    }

    @Test
    void theLargestValueIsShared() {
        Instance a = fleet.join(redis);
        String value = "x".repeat(Instance.MAX_VALUE_SIZE - 1000);

        a.store("k", value);

        assertThat(value.equals(a.read("k"))).isTrue();
    }

    private static List<Ask> asks(int count) {
        return IntStream.range(0, count).mapToObj(i -> Instance.ask("k" + i)).toList();
    }
}
