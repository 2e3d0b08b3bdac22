package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.stampede.testing.App;
import dev.stampede.testing.LongRun;
import dev.stampede.testing.RedisCluster;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis brings back a value that was deleted, and the log no longer holds the record of its eviction. */
@UsesRedis
@LongRun
class LostDeletionTest {

    private static final String LOG = "stampede:test:#log";
    private static final String GENERATION = "stampede:test:prices";
    private static final int LOG_SIZE = 100;
    private static final List<String> IDS =
            IntStream.range(0, 20).mapToObj(String::valueOf).toList();

    @AutoClose
    private final Deployment deployment = new Deployment().with("stampede.redis.log-size=" + LOG_SIZE);

    @Test
    void aSnapshotWithoutTheLogBringsNoEvictedValueBack() {
        Instance a = deployment.start();
        a.store("evicted");
        deployment.redis.command("DEL", LOG);
        deployment.redis.command("SAVE");
        a.prices().change("evicted", 11);

        deployment.redis.restartFromSnapshot();

        deployment.redis.awaitReply("1", "EXISTS", LOG);
        a.awaitRedis(true);
        assertThat(List.of(deployment.start().price("evicted"), a.price("evicted")))
                .containsOnly(11);
    }

    @Test
    void anInstanceThatReadsTheLogKeepsItFromExpiring() {
        deployment.start().store("a");
        deployment.redis.command("EXPIRE", LOG, "3600");

        deployment.start().store("a");

        assertThat((Long) deployment.redis.command("TTL", LOG)).isGreaterThan(89 * 24 * 3600L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClusterMasterBringsNoEvictedValueBack(boolean recordLeavesTheLogFirst) {
        RedisCluster cluster = startCluster();
        Instance a = deployment.start(cluster);
        RedisServer master = storeAndSave(a, cluster);
        IDS.forEach(id -> a.prices().change(id, 11));
        if (recordLeavesTheLogFirst) {
            overrunTheLog(a);
        }

        restart(master, a);
        overrunTheLog(a);

        assertThat(IDS).map(deployment.start(cluster)::price).containsOnly(11);
        assertThat(IDS).map(a::price).containsOnly(11);
    }

    @Test
    void aClusterMasterThatRestartsWhileNoInstanceRunsBringsNoEvictedValueBack() {
        RedisCluster cluster = startCluster();
        Instance a = deployment.start(cluster);
        RedisServer master = storeAndSave(a, cluster);
        IDS.forEach(id -> a.prices().change(id, 11));
        a.app().close();

        master.kill();
        master.restartFromSnapshot();
        master.awaitReply("cluster_state:ok", "CLUSTER", "INFO");
        overrunTheLog(deployment.start(cluster));

        assertThat(IDS).map(deployment.start(cluster)::price).containsOnly(11);
    }

    @Test
    void theRestartOfAClusterMasterCostsNoValueThatTheLogVouchesForAndNoLocalCopy() {
        RedisCluster cluster = startCluster();
        Instance a = deployment.start(cluster);
        RedisServer master = storeAndSave(a, cluster);

        restart(master, a);
        IDS.forEach(deployment.start(cluster)::price);
        overrunTheLog(a);
        IDS.forEach(a::price);

        assertThat(IDS).map(deployment.database::loads).containsOnly(1);
    }

    @Test
    void anInstanceThatHasNeverReadTheLogTakesNoClusterValueThatWasEvicted() {
        RedisCluster cluster = startCluster();
        Instance a = deployment.start(cluster);
        RedisServer master = storeAndSave(a, cluster);
        IDS.forEach(id -> a.prices().change(id, 11));
        restart(master, a);

        cluster.nodes().stream()
                .filter(node -> catchThrowable(() -> node.command("EXISTS", LOG)) == null)
                .findFirst()
                .orElseThrow()
                .kill();
        Instance late = deployment.startWithoutWaiting(cluster);
        App.eventually(() -> assertThat(late.app().mastersUp()).isEqualTo(2));

        assertThat(IDS).map(late::price).containsOnly(11);
    }

    private RedisCluster startCluster() {
        return deployment.own(RedisCluster.start("--cluster-require-full-coverage", "no"));
    }

    /** Stores every id, and returns a master that has some of them in its snapshot. */
    private static RedisServer storeAndSave(Instance instance, RedisCluster cluster) {
        IDS.forEach(instance::store);
        RedisServer master = masterOfValuesAlone(cluster);
        assertThat(master.strings("KEYS", "*")).isNotEmpty();
        master.command("SAVE");
        return master;
    }

    private static RedisServer masterOfValuesAlone(RedisCluster cluster) {
        return cluster.nodes().stream()
                .filter(node -> catchThrowable(() -> node.command("EXISTS", LOG)) != null)
                .filter(node -> catchThrowable(() -> node.command("EXISTS", GENERATION)) != null)
                .findFirst()
                .orElseThrow();
    }

    private static void restart(RedisServer master, Instance witness) {
        master.kill();
        witness.awaitRedis(false);
        master.restartFromSnapshot();
        master.awaitReply("cluster_state:ok", "CLUSTER", "INFO");
        witness.awaitRedis(true);
    }

    private static void overrunTheLog(Instance instance) {
        IntStream.range(0, 2 * LOG_SIZE).forEach(i -> instance.prices().change("other " + i, 1));
    }
}
