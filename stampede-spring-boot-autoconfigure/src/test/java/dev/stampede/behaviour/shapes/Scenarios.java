package dev.stampede.behaviour.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.StampedeTimeoutException;
import dev.stampede.behaviour.shapes.Site.Tier;
import dev.stampede.testing.App;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What every shape of call promises: without Redis, with it, and while it is down. */
public abstract class Scenarios extends ShapeFixture {

    private static final String NAME = "products";
    private static final Duration LONG = Duration.ofSeconds(30);

    /** Takes a bean whose methods of the name "products" query the {@link Database}, and the ways to call it. */
    protected Scenarios(Class<?> bean, List<Way> ways) {
        super(bean, ways);
    }

    @Override
    List<Site> startSites() {
        return Arrays.stream(Tier.values()).map(tier -> site(tier, "30s")).toList();
    }

    @AfterEach
    void settle() {
        sites.forEach(Site::settle);
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("everywhere")
    void aHerdRunsOneLoadAndLaterCallsHit(Way way, Site site) {
        long misses = site.a.calls(NAME, "miss");
        List<CompletableFuture<String>> herd = new ArrayList<>(List.of(lead(way, site)));
        IntStream.range(0, 10).forEach(number -> herd.add(way.call(number % 2 == 0 ? site.a : site.b, id)));
        awaitWaiters(site, 10);

        site.database.load(id, 1).complete("lamp");

        herd.forEach(call -> assertGives(call, "lamp"));
        long hits = site.a.calls(NAME, "hit");
        assertGives(way.call(site.a, id), "lamp");
        assertThat(site.a.calls(NAME, "hit")).isEqualTo(hits + 1);
        assertThat(site.a.calls(NAME, "miss")).isEqualTo(misses + 1);
        assertThat(site.database.loads(id)).isEqualTo(1);
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("everywhere")
    void anEmptyResultIsStoredInEitherTier(Way way, Site site) {
        store(way, site, null);

        assertGives(way.call(site.a, id), null);
        assertGives(way.call(site.b, id), null);
        assertThat(site.database.loads(id)).isEqualTo(1);
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("everywhere")
    void aFailureReachesTheWaitersAsItIsAndIsNotStored(Way way, Site site) {
        int loads = 0;
        for (Throwable failure : List.of(new IOException("checked"), new AssertionError("an error"))) {
            CompletableFuture<String> leader = way.call(site.a, id);
            CompletableFuture<String> load = site.database.load(id, ++loads);
            List<CompletableFuture<String>> calls = List.of(leader, way.call(site.a, id), way.call(site.a, id));
            awaitWaiters(site, 2);

            load.completeExceptionally(failure);

            calls.forEach(call -> assertFails(call, failure.getClass()));
            assertThat(site.database.loads(id)).isEqualTo(loads);
        }
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("everywhere")
    void aWaiterThatLeavesHarmsNobody(Way way, Site site) {
        CompletableFuture<String> leader = lead(way, site);
        CompletableFuture<String> leaves = way.call(site.b, id);
        awaitWaiters(site, 1);
        CompletableFuture<String> stays = way.call(site.b, id);
        awaitWaiters(site, 2);

        leaves.cancel(true);
        awaitWaiters(site, 1);
        site.database.load(id, 1).complete("lamp");

        assertGives(leader, "lamp");
        assertGives(stays, "lamp");
        assertThat(site.database.loads(id)).isEqualTo(1);
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("everywhere")
    void aLeaderThatLeavesHarmsNobody(Way way, Site site) {
        CompletableFuture<String> leader = lead(way, site);
        List<CompletableFuture<String>> waiters = List.of(way.call(site.a, id), way.call(site.b, id));
        awaitWaiters(site, 2);

        leader.cancel(true);
        // An interrupt stops a blocking load, and a waiter takes over. An asynchronous one carries on.
        int loads = way.blocks() ? 2 : 1;
        site.database.load(id, loads).complete("lamp");

        waiters.forEach(call -> assertGives(call, "lamp"));
        assertGives(way.call(site.a, id), "lamp");
        assertThat(site.database.loads(id)).isEqualTo(loads);
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("everywhere")
    void aLoadThatBeganBeforeAnEvictionReachesNoLaterCall(Way way, Site site) {
        CompletableFuture<String> before = lead(way, site);

        site.a.stampede().evict(NAME, id);
        CompletableFuture<String> after = way.call(site.a, id);
        site.database.load(id, 2).complete("new");
        assertGives(after, "new");
        site.database.load(id, 1).complete("old");

        assertGives(before, "old");
        assertGives(way.call(site.a, id), "new");
        assertGives(way.call(site.b, id), "new");
        assertThat(site.database.loads(id)).isEqualTo(2);
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("everywhere")
    void aStaleValueIsServedWhileOneRefreshRuns(Way way, Site site) {
        store(way, site, "old");
        site.time.advance(Duration.ofSeconds(61));

        assertGives(way.call(site.a, id), "old");
        CompletableFuture<String> refresh = site.database.load(id, 2);
        assertGives(way.call(site.a, id), "old");
        refresh.complete("new");
        site.a.awaitIdle();

        assertGives(way.call(site.a, id), "new");
        assertThat(site.database.loads(id)).isEqualTo(2);
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("everywhere")
    void aStaleValueStandsInForAFailureUntilItsWindowEnds(Way way, Site site) {
        store(way, site, "old");

        site.time.advance(Duration.ofMinutes(3));
        CompletableFuture<String> inside = way.call(site.a, id);
        site.database.load(id, 2).completeExceptionally(new IOException());
        assertGives(inside, "old");

        // Redis's clock is real, so its copy has to go by other means.
        site.time.advance(Duration.ofMinutes(3));
        if (site.a != site.b) {
            site.redis.command("FLUSHALL");
        }
        CompletableFuture<String> outside = way.call(site.a, id);
        site.database.load(id, 3).completeExceptionally(new IOException());
        assertFails(outside, IOException.class);
    }

    /** All shapes wait side by side, since a wait takes real time. */
    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "REDIS"})
    void waitersLeaveAtTheTimeoutAndTheSlowResultIsStored(Tier tier) {
        try (Site site = site(tier, "2s")) {
            List<CompletableFuture<String>> leaders = new ArrayList<>();
            List<CompletableFuture<String>> waiters = new ArrayList<>();
            for (int i = 0; i < ways.size(); i++) {
                leaders.add(ways.get(i).call(site.a, i));
                assertThat(site.database.load(i, 1)).isNotDone();
                waiters.add(ways.get(i).call(site.a, i));
            }

            waiters.forEach(call -> assertFails(call, StampedeTimeoutException.class));

            for (int i = 0; i < ways.size(); i++) {
                site.database.load(i, 1).complete("slow");
                assertGives(leaders.get(i), "slow");
                // Its lease has lapsed, so nothing would keep B from loading until the result has arrived.
                int running = ways.size() - i - 1;
                App.eventually(() -> assertThat(site.a.meters(NAME).flights()).isEqualTo(running));
                assertGives(ways.get(i).call(site.b, i), "slow");
                assertThat(site.database.loads(i)).as("%s", ways.get(i)).isEqualTo(1);
            }
            assertThat(site.a.meters(NAME).timeouts()).isEqualTo(ways.size());
        }
    }

    @Test
    void redisDyingDuringALoadFailsNoCall() {
        try (Site site = site(Tier.REDIS, "30s")) {
            List<CompletableFuture<String>> calls = new ArrayList<>();
            for (int i = 0; i < ways.size(); i++) {
                calls.add(ways.get(i).call(site.a, i));
                assertThat(site.database.load(i, 1)).isNotDone();
                calls.add(ways.get(i).call(site.a, i));
            }
            awaitWaiters(site, ways.size());

            site.redis.kill();
            IntStream.range(0, ways.size())
                    .forEach(i -> site.database.load(i, 1).complete("lamp"));

            calls.forEach(call -> assertGives(call, "lamp"));
            for (int i = 0; i < ways.size(); i++) {
                assertGives(ways.get(i).call(site.a, i), "lamp");
                assertThat(site.database.loads(i)).as("%s", ways.get(i)).isEqualTo(1);
            }
        }
    }

    private Site site(Tier tier, String timeout) {
        return new Site(
                tier,
                App.with(bean)
                        .properties(
                                "stampede.caches.products.ttl=60s",
                                "stampede.caches.products.stale-while-revalidate=60s",
                                "stampede.caches.products.stale-if-error=4m",
                                "stampede.caches.products.timeout=" + timeout));
    }

    /** Returns a call whose load is running. */
    private CompletableFuture<String> lead(Way way, Site site) {
        CompletableFuture<String> leader = way.call(site.a, id);
        assertThat(site.database.load(id, 1)).isNotDone();
        return leader;
    }

    private void store(Way way, Site site, String name) {
        CompletableFuture<String> call = way.call(site.a, id);
        site.database.load(id, 1).complete(name);
        assertGives(call, name);
    }

    private static void awaitWaiters(Site site, int waiters) {
        App.eventually(() -> assertThat(site.waiters(NAME)).as("waiters").isEqualTo(waiters));
    }

    private static void assertGives(CompletableFuture<String> call, String name) {
        assertThat(call).succeedsWithin(LONG).isEqualTo(name);
    }

    private static void assertFails(CompletableFuture<String> call, Class<?> type) {
        assertThat(call).failsWithin(LONG).withThrowableThat().havingCause().isExactlyInstanceOf(type);
    }
}
