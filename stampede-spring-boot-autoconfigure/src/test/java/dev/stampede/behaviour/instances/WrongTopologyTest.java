package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import dev.stampede.testing.RedisCluster;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
@UsesRedis
class WrongTopologyTest {

    @AutoClose
    private final Deployment deployment = new Deployment();

    /** One of the three nodes owns the key of the probe, and so redirects only the keys of calls. */
    @Test
    void aHostThatIsAClusterNodeIsDownWithOneWarningThatNamesTheFix(CapturedOutput output) {
        RedisCluster cluster = deployment.own(RedisCluster.start());
        for (RedisServer node : cluster.nodes()) {
            int before = output.length();
            Instance a = deployment.startWithoutWaiting(node);

            IntStream.range(0, 30).forEach(id -> assertThat(a.price("" + id)).isEqualTo(10));

            a.awaitRedis(false);
            long errors = a.app().redisErrors();
            App.eventually(() -> assertThat(a.app().redisErrors()).isGreaterThan(errors + 1));
            assertThat(a.app().isRedisUp()).isFalse();
            assertThat(output.toString().substring(before))
                    .containsOnlyOnce("WARN")
                    .containsOnlyOnce("Set spring.data.redis.cluster.nodes");
            a.app().close();
        }
    }
}
