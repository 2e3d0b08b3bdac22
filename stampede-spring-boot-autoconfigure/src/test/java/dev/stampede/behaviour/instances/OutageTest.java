package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.instances.Database.Gate;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import dev.stampede.testing.Warnings;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@UsesRedis
class OutageTest {

    enum Outage {
        STOPPED,
        SILENT;

        void begin(RedisServer redis) {
            if (this == STOPPED) {
                redis.kill();
            } else {
                redis.pause();
            }
        }

        void end(RedisServer redis) {
            if (this == STOPPED) {
                redis.restart();
            } else {
                redis.resume();
            }
        }
    }

    @AutoClose
    private final Deployment deployment =
            new Deployment().with("stampede.redis.timeout=250ms", "stampede.redis.lease=1s");

    @ParameterizedTest
    @EnumSource
    void instancesStartWithoutRedisAndShareOnceItIsThere(Outage outage) {
        outage.begin(deployment.redis);
        Instance a = deployment.startWithoutWaiting(deployment.redis);
        Instance b = deployment.startWithoutWaiting(deployment.redis);

        assertOneLoadEach(a, b);

        outage.end(deployment.redis);
        deployment.awaitSharing(a, b);
    }

    @ParameterizedTest
    @EnumSource
    void anOutageUnderLoadFailsNoCallAndSharingResumes(Outage outage) {
        Instance a = deployment.start();
        Instance b = deployment.start();
        try (Traffic traffic = new Traffic(deployment.database, a, b)) {
            outage.begin(deployment.redis);
            a.awaitRedis(false);
            b.awaitRedis(false);
            traffic.awaitCalls();

            if (outage == Outage.STOPPED) {
                traffic.allowForLostLog();
            }
            outage.end(deployment.redis);
            deployment.awaitSharing(a, b);
            traffic.awaitCalls();
        }
    }

    @Test
    void aConnectionThatFallsSilentForGoodIsReplaced() {
        FaultProxy proxy = deployment.proxy();
        Instance a = deployment.start(proxy);
        Instance b = deployment.start();

        proxy.silence();

        assertThat(a.price("a")).isEqualTo(10);
        deployment.awaitSharing(a, b);
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void oneLineIsLoggedWhenRedisIsLostAndOneWhenItIsBack(CapturedOutput output) {
        Instance a = deployment.with("stampede.redis.timeout=30s").start();
        int startUp = output.length();
        // The restart also loses the eviction log, of which the engine warns separately.
        try (Warnings ofTheEngine = Warnings.diverted();
                Traffic traffic = new Traffic(deployment.database, a)) {
            deployment.redis.kill();
            a.awaitRedis(false);
            long errors = a.app().redisErrors();
            App.eventually(
                    () -> assertThat(a.app().redisErrors()).as("attempts").isGreaterThan(errors + 1));
            deployment.redis.restart();
            traffic.allowForLostLog();
            a.awaitRedis(true);
            traffic.awaitCalls();
        }

        assertThat(output.getAll().substring(startUp).lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("WARN", "Redis is unavailable"),
                        line -> assertThat(line).contains("INFO", "Redis is back"));
    }

    private void assertOneLoadEach(Instance a, Instance b) {
        List<Gate> gates = List.of(deployment.database.hold(), deployment.database.hold());
        var calls = Calls.herd(40, caller -> (caller % 2 == 0 ? a : b).price("a"));
        a.app().awaitWaiters("prices", 19);
        b.app().awaitWaiters("prices", 19);
        gates.forEach(Gate::open);

        assertThat(Calls.results(calls)).containsOnly(10);
        assertThat(List.of(a.price("a"), b.price("a"))).containsOnly(10);
        assertThat(deployment.database.loads("a")).isEqualTo(2);
    }
}
