package dev.stampede.behaviour.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.behaviour.shapes.Site.Tier;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisCluster;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OverlappingBatchesTest {

    record Loads(Queue<List<Long>> batches) {
        List<Long> ids() {
            return batches.stream().flatMap(List::stream).sorted().toList();
        }
    }

    static class Products {
        private final Loads loads;

        Products(Loads loads) {
            this.loads = loads;
        }

        @Coalesced(name = "products", ttl = "10m")
        public List<Product> list(@Each(resultKey = "id") List<Long> ids) {
            loads.batches.add(ids);
            return products(ids);
        }

        @Coalesced(name = "products", ttl = "10m")
        public Flux<Product> flux(@Each(resultKey = "id") List<Long> ids) {
            loads.batches.add(ids);
            return Flux.fromIterable(products(ids)).subscribeOn(Schedulers.parallel());
        }

        @CoalescedEvict(name = "products")
        public void delete(@Each List<Long> ids) {}
    }

    static class Held {
        private final Database database;

        Held(Database database) {
            this.database = database;
        }

        @Coalesced(name = "held", ttl = "10m")
        public Map<Long, String> names(@Each List<Long> ids) throws IOException {
            ids.stream().skip(1).forEach(id -> database.query(id).complete("with the first"));
            String name = database.read(ids.get(0));
            return ids.stream().collect(Collectors.toMap(id -> id, id -> name));
        }
    }

    private final Loads loads = new Loads(new ConcurrentLinkedQueue<>());

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "REDIS"})
    @UsesRedis
    void aBatchLoadsItsOwnIdsBeforeItWaitsForAnothers(Tier tier) {
        try (Site site = new Site(tier, App.with(Held.class))) {
            var first = Calls.async(() -> site.a.bean(Held.class).names(List.of(1L, 2L, 3L)));
            CompletableFuture<String> firstLoad = site.database.load(1, 1);
            var second = Calls.async(() -> site.b.bean(Held.class).names(List.of(3L, 2L, 4L)));

            site.database.load(4, 1).complete("second");
            site.b.awaitWaiters("held", 1);
            firstLoad.complete("first");

            assertThat(first.join()).isEqualTo(Map.of(1L, "first", 2L, "first", 3L, "first"));
            assertThat(second.join().values()).containsExactly("first", "first", "second");
            assertThat(LongStream.rangeClosed(1, 4).mapToObj(site.database::loads))
                    .containsOnly(1);
        }
    }

    @Test
    void aFailedLoadFailsTheBatchesThatJoinedItAndTheirOwnIdsAreStillStored() {
        try (Site site = new Site(Tier.LOCAL, App.with(Held.class))) {
            Held held = site.a.bean(Held.class);
            var first = Calls.async(() -> held.names(List.of(1L, 2L)));
            CompletableFuture<String> firstLoad = site.database.load(1, 1);
            var second = Calls.async(() -> held.names(List.of(2L, 3L)));
            site.database.load(3, 1).complete("second");
            site.a.awaitWaiters("held", 1);

            IOException failure = new IOException();
            firstLoad.completeExceptionally(failure);

            assertThat(first.handle((names, thrown) -> thrown).join()).isSameAs(failure);
            assertThat(second.handle((names, thrown) -> thrown).join()).isSameAs(failure);
            assertThat(Calls.async(() -> held.names(List.of(3L))).join()).isEqualTo(Map.of(3L, "second"));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @UsesRedis
    void randomBatchesOnThreeInstancesLoadEachIdOnce(boolean clustered) {
        try (RedisEndpoint redis = clustered ? RedisCluster.start() : RedisServer.start();
                App a = start(redis);
                App b = start(redis);
                App c = start(redis)) {
            for (boolean reactive : List.of(false, true)) {
                Set<Long> asked = ConcurrentHashMap.newKeySet();
                loads.batches.clear();

                Calls.results(Calls.herd(12, caller -> {
                    Products products = List.of(a, b, c).get(caller % 3).bean(Products.class);
                    Random random = new Random(caller);
                    for (long from = 0; from < 1000; from += 50) {
                        List<Long> ids = random.longs(random.nextInt(40), from, from + 75)
                                .boxed()
                                .toList();
                        asked.addAll(ids);
                        assertThat(reactive ? products.flux(ids).collectList().block() : products.list(ids))
                                .isEqualTo(products(ids));
                    }
                    return caller;
                }));

                assertThat(loads.ids()).isEqualTo(asked.stream().sorted().toList());
            }
            if (redis instanceof RedisCluster cluster) {
                assertThat(cluster.nodes())
                        .allSatisfy(node ->
                                assertThat((Long) node.command("DBSIZE")).isGreaterThan(100));
                List<Long> many = range(2000, 3000);
                assertThat(a.bean(Products.class).list(many)).isEqualTo(products(many));
                loads.batches.clear();
                b.bean(Products.class).delete(many.subList(0, 500));
                assertThat(b.bean(Products.class).list(many)).isEqualTo(products(many));
                assertThat(loads.batches).containsExactly(many.subList(0, 500));
            }
        }
    }

    @Test
    @UsesRedis
    void aLargeBatchCostsAHandfulOfRoundTripsForEachThousandIds() {
        try (RedisServer redis = RedisServer.start();
                FaultProxy proxy = FaultProxy.to(redis);
                App a = start(proxy);
                App b = start(proxy)) {
            Products first = a.bean(Products.class);
            Products second = b.bean(Products.class);
            first.list(range(-2, 0));
            second.list(range(-2, 0));
            first.delete(range(-2, 0));
            // A thousand ids take eight at most. The proxy counts more where a pipeline's first replies overtake its
            // last
            // requests, which a little latency makes rare.
            proxy.delay(FaultProxy.Direction.REQUESTS, Duration.ofMillis(10));
            for (int thousands : List.of(1, 10)) {
                List<Long> ids = range(thousands * 1000L, thousands * 2000L);
                loads.batches.clear();

                int cold = roundTrips(proxy, () -> assertThat(first.list(ids)).isEqualTo(products(ids)));
                int shared =
                        roundTrips(proxy, () -> assertThat(second.list(ids)).isEqualTo(products(ids)));
                int evicting = roundTrips(proxy, () -> first.delete(ids));

                assertThat(loads.batches).containsExactly(ids);
                assertThat(List.of(cold, shared, evicting))
                        .allSatisfy(trips -> assertThat(trips).isBetween(1, 20 * thousands));
            }
        }
    }

    private App start(RedisEndpoint redis) {
        return App.with(Products.class)
                .bean("loads", loads)
                .redis(redis)
                .properties("stampede.redis.timeout=20s", "stampede.redis.lease=10s")
                .start();
    }

    private static int roundTrips(FaultProxy proxy, Runnable work) {
        int before = proxy.roundTrips();
        work.run();
        return proxy.roundTrips() - before;
    }

    private static List<Long> range(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }

    /** Every seventh id is missing. */
    private static List<Product> products(List<Long> ids) {
        return ids.stream()
                .distinct()
                .filter(id -> id % 7 != 0)
                .map(id -> new Product(id, "p" + id))
                .toList();
    }
}
