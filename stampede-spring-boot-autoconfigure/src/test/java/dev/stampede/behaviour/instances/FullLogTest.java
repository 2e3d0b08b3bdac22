package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.UsesRedis;
import dev.stampede.testing.Warnings;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** An instance starts, or falls behind, while the eviction log is full. */
@UsesRedis
class FullLogTest {

    static class Offers {
        private final Database database;

        Offers(Database database) {
            this.database = database;
        }

        @Coalesced(name = "offers", key = "#id", ttl = "1h", tags = "'offer:' + #id")
        public int offer(String id) {
            return database.load(id);
        }
    }

    @AutoClose
    private final Deployment deployment = new Deployment();

    FullLogTest() {
        deployment.application().customize(context -> context.registerBean(Offers.class));
    }

    @Test
    void anInstanceAnswersAndHearsEvictionsWhileTheLogKeepsTurningOver() throws Exception {
        Instance a = deployment.with("stampede.redis.log-size=1000").start();
        a.store("a");
        a.evictOtherTags(1000);
        AtomicBoolean writing = new AtomicBoolean(true);
        CompletableFuture<Boolean> writer = Calls.async(() -> {
            while (writing.get()) {
                a.evictOtherTags(10);
            }
            return true;
        });
        try {
            Instance b = deployment.start(farAway(50));

            assertThat(Calls.async(() -> b.price("a")).get(20, TimeUnit.SECONDS))
                    .isEqualTo(10);
            assertThat(deployment.database.loads("a")).isOne();
            a.prices().change("a", 11);
            b.awaitPrice("a", 11);
        } finally {
            writing.set(false);
            writer.join();
        }
    }

    @Test
    void aPlainValueComesFromRedisBeforeTheLogHasBeenRead() {
        Instance a = deployment.start();
        a.store("a");
        a.evictOtherTags(100_000);
        FaultProxy proxy = farAway(200);
        Instance b = deployment.start(proxy);
        int before = proxy.roundTrips();

        assertThat(b.price("a")).isEqualTo(10);

        assertThat(deployment.database.loads("a")).isOne();
        assertThat(proxy.roundTrips() - before)
                .as("round trips, of which the whole log takes more than twenty")
                .isLessThan(20);
    }

    @Test
    void aNewInstanceJudgesTaggedValuesByRecordsFromBeforeItsStart() {
        Instance a = deployment.start();
        offer(a, "kept");
        offer(a, "evicted");
        a.app().awaitIdle();
        deployment.database.set("evicted", 11);
        a.app().stampede().evictTags("offer:evicted");
        a.evictOtherTags(20_000);

        Instance b = deployment.start(farAway(20));

        assertThat(offer(b, "kept")).isEqualTo(10);
        assertThat(deployment.database.loads("kept")).isOne();
        assertThat(offer(b, "evicted")).isEqualTo(11);
    }

    @Test
    void aValueThatWasTakenOnTrustGoesWhenTheLogShowsItsEviction() {
        Instance a = deployment.start();
        a.store("a");
        String hash = deployment.redis.strings("KEYS", "stampede:test:prices:*").get(0);
        deployment.redis.command("COPY", hash, "backup");
        a.prices().change("a", 11);
        a.evictOtherTags(60_000);
        // This stands for a deletion that has failed.
        deployment.redis.command("COPY", "backup", hash);

        deployment.start(farAway(200)).awaitPrice("a", 11);
    }

    @Test
    void anInstanceThatHasFallenOffTheLogSaysSoOnce() {
        Instance a = deployment.with("stampede.redis.log-size=100").start();
        FaultProxy proxy = deployment.proxy();
        Instance b = deployment.start(proxy);
        try (Warnings warnings = new Warnings()) {
            for (int price = 11; price <= 12; price++) {
                b.store("a");
                proxy.cut();
                b.awaitRedis(false);
                a.prices().change("a", price);
                a.evictOtherTags(200);
                proxy.heal();
                b.awaitPrice("a", price);
            }

            App.eventually(() -> assertThat(warnings.about("log-size")).hasSize(1));
        }
    }

    private FaultProxy farAway(int millis) {
        FaultProxy proxy = deployment.proxy();
        proxy.delay(Direction.REPLIES, Duration.ofMillis(millis));
        return proxy;
    }

    private static int offer(Instance instance, String id) {
        return instance.app().bean(Offers.class).offer(id);
    }
}
