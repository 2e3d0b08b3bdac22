package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.stampede.testing.App;
import dev.stampede.testing.LongRun;
import dev.stampede.testing.RedisCluster;
import dev.stampede.testing.RedisSentinel;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Evictions hold while the master that has the eviction log is replaced, down or full. */
@UsesRedis
class FailoverTest {

    private static final String LOG = "stampede:test:#log";

    @AutoClose
    private final Deployment deployment = new Deployment();

    @Test
    void noEvictionThatOnlyTheOldMasterTookIsUndone() {
        RedisSentinel sentinel = deployment.own(RedisSentinel.start());
        RedisServer old = sentinel.master();
        RedisServer promoted = sentinel.replica();
        Instance a = deployment.start(sentinel);
        Instance b = deployment.start(sentinel);
        List.of("evicted", "kept").forEach(a::store);
        List.of("evicted", "kept").forEach(id -> total(b, id));
        b.app().awaitIdle();
        App.eventually(() -> assertThat(promoted.strings("KEYS", "*:totals:*")).hasSize(2));
        // A sentinel promotes the replica first and tells clients later. This test holds that moment open.
        promoted.command("CONFIG", "SET", "masterauth", "refused");
        promoted.command("CLIENT", "KILL", "TYPE", "master");
        a.prices().change("evicted", 11);
        assertThat(promoted.strings("KEYS", "*:prices:*")).hasSize(2);

        sentinel.switchOver();

        App.eventually(() -> assertThat(promoted.strings("KEYS", "*:prices:*")).hasSize(1));
        App.eventually(() -> assertThat((Long) promoted.command("HLEN", LOG)).isGreaterThan(1));
        assertThat(old.command("ROLE").toString()).as("the old master's role").startsWith("[master");
        for (Instance instance : List.of(deployment.start(sentinel), a, b)) {
            assertThat(total(instance, "evicted")).isEqualTo(11);
            assertThat(instance.price("evicted")).isEqualTo(11);
            assertThat(instance.price("kept")).isEqualTo(10);
        }
        assertThat(deployment.database.loads("kept")).isOne();
    }

    @ParameterizedTest
    @EnumSource
    @LongRun
    void evictionsArriveWhileTheMasterOfTheLogIsDown(OutageTest.Outage outage) {
        RedisCluster cluster = deployment.own(RedisCluster.start("--cluster-require-full-coverage", "no"));
        deployment.with("stampede.redis.timeout=1s");
        Instance a = deployment.start(cluster);
        Instance b = deployment.start(cluster);
        List<String> ids = IntStream.range(0, 12).mapToObj(String::valueOf).toList();
        ids.forEach(id -> total(b, id));
        b.app().awaitIdle();
        RedisServer lost = cluster.nodes().stream()
                .filter(node -> catchThrowable(() -> node.command("EXISTS", LOG)) == null)
                .findFirst()
                .orElseThrow();

        outage.begin(lost);
        a.awaitRedis(false);
        b.awaitRedis(false);
        App.eventually(() -> assertThat(cluster.nodes().stream()
                        .filter(node -> !node.equals(lost))
                        .mapToLong(node -> (Long) ((List<?>) node.command("PUBSUB", "NUMSUB", "stampede:test")).get(1))
                        .sum())
                .as("subscriptions on the other masters")
                .isEqualTo(2));
        ids.forEach(id -> a.prices().change(id, 11));

        ids.forEach(id -> assertThat(total(a, id)).isEqualTo(11));
        ids.forEach(id -> App.eventually(() -> assertThat(total(b, id)).isEqualTo(11)));
    }

    @Test
    void evictionsArriveWhileRedisHasNoRoomEvenForTheLog() {
        Instance a = deployment.start();
        Instance b = deployment.start();
        total(b, "a");
        b.app().awaitIdle();
        deployment.redis.command("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
        deployment.redis.command("CONFIG", "SET", "maxmemory", "1");

        a.prices().change("a", 11);

        App.eventually(() -> assertThat(total(b, "a")).isEqualTo(11));
    }

    /** Returns a result that is built from a price. */
    private static int total(Instance instance, String id) {
        return instance.prices().total(id, () -> instance.price(id));
    }
}
