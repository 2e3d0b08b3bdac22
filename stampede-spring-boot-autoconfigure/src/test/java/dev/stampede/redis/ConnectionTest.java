package dev.stampede.redis;

import static dev.stampede.redis.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Lease;
import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.remote.RemoteRegion.StoreResult;
import dev.stampede.testing.RedisCluster;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisSentinel;
import dev.stampede.testing.RedisServer;
import io.lettuce.core.ReadFrom;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The tier follows the application's connection settings. */
@ExtendWith(OutputCaptureExtension.class)
class ConnectionTest {

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void usesThePasswordAndTheDatabase() {
        RedisServer redis = fleet.server("--requirepass", "secret");
        var configuration = redis.configuration();
        configuration.setPassword("secret");
        configuration.setDatabase(3);

        fleet.join(factory(configuration)).store("k", "value");

        assertThat(redis.command("INFO", "keyspace").toString())
                .contains("db3:keys=2")
                .doesNotContain("db0");
    }

    @Test
    void worksWithTheDocumentedAclAndNothingMore() throws IOException {
        RedisServer redis = fleet.server();
        allow(redis, 1);
        var configuration = redis.configuration();
        configuration.setUsername("shop");
        configuration.setPassword("secret");

        runEveryStep(configuration, List.of(redis));
    }

    @Test
    void worksOnClusterWithTheDocumentedAclAndNothingMore() throws IOException {
        RedisCluster cluster = fleet.own(RedisCluster.start());
        for (RedisServer node : cluster.nodes()) {
            allow(node, 2);
        }
        var configuration = cluster.configuration();
        configuration.setUsername("shop");
        configuration.setPassword("secret");

        runEveryStep(configuration, cluster.nodes());
    }

    @Test
    void worksWithoutChannels(CapturedOutput output) {
        RedisServer redis = fleet.server();
        redis.command("ACL", "SETUSER", "default", "resetchannels");
        Instance a = fleet.join(redis);
        assertThat(output.toString()).containsOnlyOnce("refuses a subscription");
        Instance b = fleet.join(redis);

        Lease lease = a.lease("k");
        b.findsBusy("k");
        assertThat(a.complete(lease, "value")).isEqualTo(StoreResult.PUBLISHED);
        assertThat(b.read("k")).isEqualTo("value");
        a.evict("k");

        assertThat(b.findsVersion("k", lease.version())).isFalse();
        a.lease("k");
        assertThat(a.tier.errors()).isZero();
    }

    @Test
    void findsTheMasterInAStaticListAndNeverReadsFromAReplica() {
        RedisServer master = fleet.server();
        RedisServer replica = fleet.server("--replicaof", RedisEndpoint.HOST, String.valueOf(master.port()));
        var group = new RedisStaticMasterReplicaConfiguration(RedisEndpoint.HOST, replica.port());
        group.addNode(RedisEndpoint.HOST, master.port());
        Instance a = fleet.join(factory(group));

        assertThat(a.findsVersion("k", a.store("k", "value"))).isTrue();

        assertThat(replica.command("INFO", "commandstats").toString()).doesNotContain("mget", "eval");
    }

    @Test
    void followsASentinelFailoverUnderLoad() {
        RedisSentinel sentinel = fleet.own(RedisSentinel.start());
        Instance a = fleet.join(factory(sentinel.configuration()));
        Instance b = fleet.join(sentinel);
        a.store("before", "value");
        assertThat(sentinel.replica().command("INFO", "commandstats").toString())
                .doesNotContain("mget");

        CompletableFuture<Void> failover = CompletableFuture.runAsync(sentinel::failOver);
        eventually().until(() -> {
            if (a.acquire("busy") instanceof AcquireResult.Leased leased) {
                a.complete(leased.lease(), "value");
            }
            a.evict("busy");
            return failover.isDone();
        });
        failover.join();

        Lease lease = a.awaitLease("k");
        eventually().until(() -> b.acquire("k") instanceof AcquireResult.Busy);
        a.complete(lease, "value");
        b.awaitMessage("freed k");
        assertThat(b.read("k")).isEqualTo("value");
        assertThat(a.leases()).isZero();
    }

    @Test
    void noticesTheLossOfAnyOneClusterMaster() {
        RedisCluster cluster = fleet.own(RedisCluster.start());
        fleet.timeout = Duration.ofMillis(500);
        Instance a = fleet.join(cluster);

        for (RedisServer node : cluster.nodes().subList(0, 2)) {
            node.pause();
            a.awaitDown();
            node.resume();
            a.awaitUp();
        }

        a.store("k", "value");
    }

    /** Reads from replicas, if the application has its way. */
    private static LettuceConnectionFactory factory(RedisConfiguration configuration) {
        return RedisEndpoint.connectionFactory(
                configuration, LettuceClientConfiguration.builder().readFrom(ReadFrom.REPLICA_PREFERRED));
    }

    /** Runs the first ACL commands of the manual. */
    private static void allow(RedisServer redis, int commands) throws IOException {
        Files.readAllLines(Path.of("../docs/redis.md")).stream()
                .filter(line -> line.startsWith("ACL SETUSER"))
                .limit(commands)
                .forEach(line -> redis.command(line.split(" ")));
    }

    private void runEveryStep(RedisConfiguration configuration, List<RedisServer> servers) {
        Instance a = fleet.start(factory(configuration), "shop", "products").awaitUp();
        Instance b = fleet.start(factory(configuration), "shop", "products").awaitUp();

        Lease failing = a.lease("k");
        b.findsBusy("k");
        a.release(failing, Release.FAILED);
        b.awaitMessage("freed k");
        assertThat(a.findsVersion("k", b.store("k", "value"))).isTrue();
        a.evict("k");
        b.awaitMessage("evicted k");
        a.evictAll();
        b.awaitMessage("evicted all");

        assertThat(a.tier.errors() + b.tier.errors()).isZero();
        // Lettuce tries optional CLIENT commands when it connects, and does without them.
        assertThat(servers)
                .allSatisfy(server -> assertThat((List<?>) server.command("ACL", "LOG"))
                        .allSatisfy(denial -> assertThat(denial.toString()).contains("object, client")));
    }
}
