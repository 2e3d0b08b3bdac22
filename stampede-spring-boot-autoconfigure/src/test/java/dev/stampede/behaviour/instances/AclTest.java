package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import dev.stampede.testing.LongRun;
import dev.stampede.testing.RedisCluster;
import dev.stampede.testing.RedisSentinel;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** The ACL commands of the manual, read from the manual, allow all that Stampede does. */
@UsesRedis
class AclTest {

    @AutoClose
    private final Deployment deployment = new Deployment()
            .with(
                    "spring.application.name=shop",
                    "spring.data.redis.username=shop",
                    "spring.data.redis.password=secret");

    @Test
    void onOneServer() throws IOException {
        allow(List.of(deployment.redis), 1);
        Instance a = deployment.start();
        Instance b = deployment.start();

        deployment.assertCooperation(a, b, "a");

        assertThat(a.app().redisErrors() + b.app().redisErrors()).isZero();
        assertNothingDenied(List.of(deployment.redis));
    }

    @Test
    void throughASentinelFailover() throws IOException {
        RedisSentinel sentinel = deployment.own(RedisSentinel.start());
        RedisServer successor = sentinel.replica();
        allow(List.of(sentinel.master(), successor), 1);
        Instance a = deployment.start(sentinel);
        Instance b = deployment.start(sentinel);

        sentinel.failOver();

        successor.awaitReply("stampede:shop, 2", "PUBSUB", "NUMSUB", "stampede:shop");
        deployment.awaitSharing(a, b);
        deployment.assertCooperation(a, b, "a");
        assertNothingDenied(List.of(successor));
    }

    @Test
    @LongRun
    void throughTheMigrationOfASlotToANewNode() throws IOException {
        RedisCluster cluster = deployment.own(RedisCluster.start());
        RedisServer target = cluster.addNode();
        allow(cluster.nodes(), 2);
        allow(List.of(target), 2);
        Instance a = deployment.start(cluster);
        Instance b = deployment.start(cluster);
        a.store("a");
        String pattern = "stampede:shop:prices:*";
        RedisServer source = cluster.nodes().stream()
                .filter(node -> !node.strings("KEYS", pattern).isEmpty())
                .findFirst()
                .orElseThrow();

        cluster.migrate(source.strings("KEYS", pattern).get(0), source, target, () -> {
            b.store("a");
            assertThat(deployment.database.loads("a")).isOne();
            a.prices().change("a", 11);
            b.awaitPrice("a", 11);
            b.app().awaitIdle();
        });
        a.store("a");

        assertThat(deployment.database.loads("a")).isEqualTo(2);
        assertThat(a.app().redisErrors() + b.app().redisErrors()).isZero();
        assertNothingDenied(List.of(source, target));
    }

    @Test
    @LongRun
    void throughAClusterFailover() throws IOException {
        RedisCluster cluster = deployment.own(RedisCluster.start());
        RedisServer old = cluster.nodes().get(0);
        RedisServer successor = cluster.addReplica(old);
        allow(cluster.nodes(), 2);
        allow(List.of(successor), 2);
        Instance a = deployment.start(cluster);
        Instance b = deployment.start(cluster);

        successor.command("CLUSTER", "FAILOVER");
        old.awaitReply("role:slave", "INFO", "replication");

        App.eventually(() -> {
            old.command("CONFIG", "RESETSTAT");
            IntStream.range(0, 20).forEach(turn -> deployment.awaitSharing(a, b));
            assertThat(old.command("INFO", "errorstats").toString()).doesNotContain("MOVED");
        });
        assertThat(a.app().redisErrors() + b.app().redisErrors()).isZero();
        assertNothingDenied(List.of(old, successor));
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aUserWithoutTheChannelOrInfoStillSharesAndIsWarnedOnce(CapturedOutput output) throws IOException {
        allow(List.of(deployment.redis), 1);
        deployment.redis.command("ACL", "SETUSER", "shop", "resetchannels", "-info");

        Instance a = deployment.start();

        assertThat(output.toString()).containsOnlyOnce("refuses a subscription");
        deployment.awaitSharing(a, deployment.start());
    }

    /** Runs the first ACL commands of the manual. */
    private static void allow(List<RedisServer> servers, int commands) throws IOException {
        Files.readAllLines(Path.of("../docs/redis.md")).stream()
                .filter(line -> line.startsWith("ACL SETUSER"))
                .limit(commands)
                .forEach(line -> servers.forEach(server -> server.command(line.split(" "))));
    }

    /** Lettuce tries optional CLIENT commands when it connects, and does without them. */
    private static void assertNothingDenied(List<RedisServer> servers) {
        assertThat(servers)
                .allSatisfy(server -> assertThat((List<?>) server.command("ACL", "LOG"))
                        .allSatisfy(denial -> assertThat(denial.toString()).contains("object, client")));
    }
}
