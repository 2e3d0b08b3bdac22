package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.stampede.metrics.StampedeEndpoint;
import dev.stampede.testing.App;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.LongRun;
import dev.stampede.testing.RedisCluster;
import dev.stampede.testing.RedisSentinel;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A Redis that is slow, partly gone, short of memory or changing its master, and what operators see of it. */
@UsesRedis
@LongRun
class StrainTest {

    private static final String CHANNEL = "stampede:test";

    @AutoClose
    private final Deployment deployment = new Deployment();

    @BeforeEach
    void measure() {
        deployment
                .with("management.endpoints.web.exposure.include=stampede")
                .application()
                .customize(context -> context.registerBean(SimpleMeterRegistry.class));
    }

    @Test
    void callsSkipASlowRedisWhileEvictionsStillArriveAndTheStateChangesOnce() throws InterruptedException {
        FaultProxy proxy = deployment.proxy();
        Instance b = deployment.start();
        Instance a = deployment.with("stampede.redis.timeout=250ms").start(proxy);
        b.store("evicted by a");
        a.store("evicted by b");
        b.store("only in Redis");

        proxy.delay(Direction.REPLIES, Duration.ofMillis(300));
        a.awaitRedis(false);
        for (int millis : List.of(200, 300, 200, 200, 300)) {
            proxy.delay(Direction.REPLIES, Duration.ofMillis(millis));
            Thread.sleep(800);
            assertThat(a.app().isRedisUp()).as("calls use Redis").isFalse();
        }

        a.price("only in Redis");
        assertThat(deployment.database.loads("only in Redis")).isEqualTo(2);
        a.prices().change("evicted by a", 11);
        b.awaitPrice("evicted by a", 11);
        b.prices().change("evicted by b", 12);
        a.awaitPrice("evicted by b", 12);
        assertThat(state(a)).isEqualTo("slow");
        assertThat(masters(a, "slow")).isOne();

        proxy.heal();
        a.awaitRedis(true);
        assertThat(count(a, "stampede.redis.outages")).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void theOtherMastersGoOnWhenTheOneWithTheSubscriptionIsLost(OutageTest.Outage outage) {
        RedisCluster cluster = deployment.own(RedisCluster.start("--cluster-require-full-coverage", "no"));
        deployment.with("stampede.redis.timeout=1s");
        RedisServer lost = cluster.nodes().stream()
                .filter(node -> hasNone(node, CHANNEL + ":prices", CHANNEL + ":#log"))
                .findFirst()
                .orElseThrow();
        List<RedisServer> others =
                cluster.nodes().stream().filter(node -> !node.equals(lost)).toList();
        others.forEach(RedisServer::pause);
        Instance a = deployment.startWithoutWaiting(cluster);
        App.eventually(() -> assertThat(subscribers(lost)).isOne());
        others.forEach(RedisServer::resume);
        a.awaitRedis(true);
        Instance b = deployment.start(cluster);

        outage.begin(lost);
        App.eventually(() -> assertThat(
                        others.stream().mapToLong(StrainTest::subscribers).sum())
                .as("subscriptions on the other masters")
                .isEqualTo(2));
        a.awaitRedis(false);
        b.awaitRedis(false);

        List<String> ids = IntStream.range(0, 60).mapToObj(String::valueOf).toList();
        ids.forEach(a::store);
        ids.forEach(b::store);
        List<String> shared =
                ids.stream().filter(id -> deployment.database.loads(id) == 1).toList();
        assertThat(shared).hasSizeBetween(25, 55);
        b.prices().change(shared.get(0), 11);
        a.awaitPrice(shared.get(0), 11);
        assertThat(state(a)).isEqualTo("partial");
        assertThat(masters(a, "up")).isEqualTo(2);
    }

    @Test
    void instancesLeaveAnOldMasterWhileItStillTakesWrites() {
        RedisSentinel sentinel = deployment.own(RedisSentinel.start());
        Instance a = deployment.start(sentinel);
        Instance b = deployment.start(sentinel);
        RedisServer old = sentinel.master();

        sentinel.switchOver();

        App.eventually(() -> assertThat(subscribers(sentinel.master())).isEqualTo(2));
        assertThat(old.command("ROLE").toString()).as("the old master's role").startsWith("[master");
        a.awaitRedis(true);
        b.awaitRedis(true);
        old.command("CONFIG", "RESETSTAT");
        deployment.assertCooperation(a, b, "a");
        assertThat(old.command("INFO", "commandstats").toString()).doesNotContain("cmdstat_del", "cmdstat_eval");
    }

    @Test
    void aReplicaTakesTheKeysOfAClusterMasterThatDies() {
        RedisCluster cluster = deployment.own(RedisCluster.start("--cluster-node-timeout", "1500"));
        RedisServer master = cluster.nodes().get(0);
        RedisServer replica = cluster.addReplica(master);
        deployment.with("stampede.redis.lease=2s");
        Instance a = deployment.start(cluster);
        Instance b = deployment.start(cluster);

        try (Traffic traffic = new Traffic(deployment.database, a, b)) {
            master.kill();
            replica.awaitReply("role:master", "INFO", "replication");
            a.awaitRedis(true);
            b.awaitRedis(true);
            traffic.awaitCalls();
        }

        deployment.awaitSharing(a, b);
    }

    @Test
    void aClusterWithSlowHandshakesComesUp() {
        RedisCluster cluster = deployment.own(RedisCluster.start());
        cluster.addProxies().forEach(proxy -> proxy.delayHandshakes(Duration.ofMillis(700)));
        deployment.with("stampede.redis.timeout=250ms");

        deployment.awaitSharing(deployment.start(cluster), deployment.start(cluster));
    }

    @Test
    void keysThatRedisDropsForLackOfMemoryAreCounted() {
        Instance a = deployment.start();
        IntStream.range(0, 20).forEach(id -> deployment.redis.command("SET", "key" + id, "value"));

        deployment.redis.command("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
        deployment.redis.command("CONFIG", "SET", "maxmemory", "1");

        App.eventually(() -> assertThat(count(a, "stampede.redis.dropped.keys")).isGreaterThanOrEqualTo(20));
        assertThat(a.app().bean(StampedeEndpoint.class).report().redis().toString())
                .containsPattern("droppedKeys=\\d\\d");
    }

    /** Returns whether the node redirects each of the keys. */
    private static boolean hasNone(RedisServer node, String... keys) {
        return Stream.of(keys).allMatch(key -> catchThrowable(() -> node.command("EXISTS", key)) != null);
    }

    private static long subscribers(RedisServer server) {
        return (Long) ((List<?>) server.command("PUBSUB", "NUMSUB", CHANNEL)).get(1);
    }

    private static String state(Instance instance) {
        return instance.app().bean(StampedeEndpoint.class).report().redis().state();
    }

    private static double masters(Instance instance, String state) {
        return meters(instance)
                .get("stampede.redis.masters")
                .tag("state", state)
                .gauge()
                .value();
    }

    private static double count(Instance instance, String name) {
        return meters(instance).get(name).functionCounter().count();
    }

    private static MeterRegistry meters(Instance instance) {
        return instance.app().bean(MeterRegistry.class);
    }
}
