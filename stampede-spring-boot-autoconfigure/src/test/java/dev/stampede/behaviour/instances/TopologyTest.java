package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import dev.stampede.testing.RedisCluster;
import dev.stampede.testing.RedisSentinel;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each way of reaching Redis that {@code spring.data.redis.*} can describe. */
@UsesRedis
class TopologyTest {

    @AutoClose
    private final Deployment deployment = new Deployment("--requirepass", "secret");

    @Test
    void aPassword() {
        deployment.with("spring.data.redis.password=secret");

        deployment.assertCooperation(deployment.start(), deployment.start(), "a");
    }

    @Test
    void anAclUserWhoHasOnlyTheNamespace() {
        // Redis 6.2 counts all of CLIENT as dangerous, and Lettuce sends CLIENT SETINFO.
        deployment.redis.command(
                "ACL SETUSER shop on >its-own ~stampede:test:* resetchannels &stampede:test +@all -@dangerous +client +info"
                        .split(" "));
        deployment.with("spring.data.redis.username=shop", "spring.data.redis.password=its-own");

        deployment.assertCooperation(deployment.start(), deployment.start(), "a");

        assertThat((List<?>) deployment.redis.command("ACL", "LOG")).isEmpty();
    }

    @Test
    void aWrongPasswordFailsNeitherStartUpNorACall() {
        Instance a = deployment.with("spring.data.redis.password=wrong").startWithoutWaiting(deployment.redis);

        assertThat(a.price("a")).isEqualTo(10);

        assertThat(a.app().isRedisUp()).isFalse();
    }

    @Test
    void aClusterTakesAnyIdAndSpreadsTheKeys() {
        RedisCluster cluster = deployment.own(RedisCluster.start());
        Instance a = deployment.start(cluster);
        Instance b = deployment.start(cluster);

        for (String id : List.of("a", "{x}", "}{", "")) {
            deployment.assertCooperation(a, b, id);
        }
        IntStream.range(0, 90).forEach(number -> a.price("{x}" + number));

        assertThat(cluster.nodes())
                .allSatisfy(node -> assertThat((Long) node.command("DBSIZE")).isGreaterThan(10));
        assertThat(a.app().redisErrors() + b.app().redisErrors()).isZero();
    }

    @Test
    void aSentinelFailoverUnderLoadFailsNoCall() {
        RedisSentinel sentinel = deployment.own(RedisSentinel.start());
        deployment.with("stampede.redis.lease=2s");
        Instance a = deployment.start(sentinel);
        Instance b = deployment.start(sentinel);
        // A new replica gets no writes for a second. If it lacked the log, the failover would clear the local tiers.
        sentinel.replica().awaitReply("1", "EXISTS", "stampede:test:#log");

        try (Traffic traffic = new Traffic(deployment.database, a, b)) {
            sentinel.failOver();
            RedisServer master = sentinel.master();
            App.eventually(() -> assertThat(master.command("PUBSUB", "NUMSUB", "stampede:test"))
                    .as("instances on the new master")
                    .isEqualTo(List.of("stampede:test", 2L)));
            deployment.awaitSharing(a, b);
            traffic.awaitCalls();
        }
        deployment.assertCooperation(a, b, "a");
    }
}
