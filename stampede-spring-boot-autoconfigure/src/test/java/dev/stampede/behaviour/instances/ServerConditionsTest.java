package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.behaviour.instances.Deployment.Held;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

@UsesRedis
class ServerConditionsTest {

    @AutoClose
    private final Deployment deployment =
            new Deployment("--rename-command", "KEYS", "", "--rename-command", "SCAN", "");

    private final RedisServer redis = deployment.redis;

    @Test
    void nothingNeedsKeysOrScan() {
        assertThatThrownBy(() -> redis.command("KEYS", "*")).hasMessageContaining("unknown command");
        Instance a = deployment.start();
        Instance b = deployment.start();

        deployment.assertCooperation(a, b, "a");

        assertThat(a.app().redisErrors() + b.app().redisErrors()).isZero();
    }

    @Test
    void aScriptFlushDuringALoadGoesUnnoticed() {
        Instance a = deployment.start();
        Instance b = deployment.start();
        deployment.awaitSharing(a, b);
        Held leader = deployment.hold(a, "a");
        CompletableFuture<Integer> waiter = b.waitFor("a");

        redis.command("SCRIPT", "FLUSH");

        assertThat(List.of(leader.finish(), waiter.join())).containsOnly(10);
        assertThat(deployment.database.loads("a")).isOne();
        assertThat(a.app().redisErrors() + b.app().redisErrors()).isZero();
    }

    @Test
    void aFlushDoesNotLetAnEvictedLoadBackIn() {
        FaultProxy proxy = deployment.proxy();
        Instance a = deployment.start(proxy);
        Instance b = deployment.start();
        proxy.dropSubscriptions();
        Held old = deployment.hold(a, "a");
        b.prices().change("a", 12);

        redis.command("FLUSHALL");
        // This starts the new log. A load that began before it would not be trusted by other instances.
        b.prices().change("another", 12);
        Held newer = deployment.hold(b, "a");
        old.finish();
        // A has heard of no eviction. Only Redis's refusal tells it, and the old load's caller does not wait for that.
        CompletableFuture<Integer> later = Calls.async(() -> {
            a.awaitPrice("a", 12);
            return a.price("a");
        });
        a.app().awaitWaiters("prices", 1);

        assertThat(List.of(newer.finish(), later.join())).containsOnly(12);
        assertThat(deployment.database.loads("a")).isEqualTo(2);
    }

    @Test
    void aFullRedisStillServesValuesAndCarriesEvictions() {
        Instance a = deployment.start();
        Instance b = deployment.start();
        a.store("stored");

        redis.command("CONFIG", "SET", "maxmemory", "1");

        assertThat(b.price("stored")).isEqualTo(10);
        assertThat(deployment.database.loads("stored")).isOne();
        assertOneLoadEach(a, b);
        a.prices().change("stored", 12);
        assertThat(a.price("stored")).isEqualTo(12);
        b.awaitPrice("stored", 12);

        redis.command("CONFIG", "SET", "maxmemory", "0");
        deployment.awaitSharing(a, b);
    }

    @Test
    void aServerThatBecomesAReadOnlyReplicaNeverReturnsAnEvictedValue() {
        Instance a = deployment.start();
        Instance b = deployment.start();
        a.store("stored");
        b.store("stored");
        // A master that never answers leaves the replica its data.
        RedisServer master = deployment.own(RedisServer.start());
        master.pause();

        redis.command("REPLICAOF", RedisEndpoint.HOST, String.valueOf(master.port()));

        a.prices().change("stored", 12);
        assertThat(a.price("stored")).isEqualTo(12);
        assertOneLoadEach(a, b);

        redis.command("REPLICAOF", "NO", "ONE");
        b.awaitPrice("stored", 12);
        deployment.awaitSharing(a, b);
    }

    @Test
    void withoutChannelsWaitersPollAndCopiesAreRechecked() {
        redis.command("ACL", "SETUSER", "default", "resetchannels");
        deployment.with("stampede.redis.recheck=100ms");
        Instance a = deployment.start();
        Instance b = deployment.start();

        deployment.assertCooperation(a, b, "a");

        assertThat(redis.strings("PUBSUB", "CHANNELS")).isEmpty();
        assertThat(a.app().redisErrors() + b.app().redisErrors()).isZero();
    }

    private void assertOneLoadEach(Instance a, Instance b) {
        assertThat(List.of(a.price("new"), b.price("new"), a.price("new"), b.price("new")))
                .containsOnly(10);
        assertThat(deployment.database.loads("new")).isEqualTo(2);
    }
}
