package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.UsesRedis;
import dev.stampede.testing.Warnings;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An instance starts while Redis is out of its reach, and loads before it has ever read the eviction log. */
@UsesRedis
class LateJoinTest {

    private static final String NOTICE = "before it reached Redis";

    @AutoClose
    private final Deployment deployment = new Deployment();

    @AutoClose
    private final Warnings warnings = new Warnings();

    private final FaultProxy proxy = deployment.proxy();

    @ParameterizedTest
    @CsvSource({"0", "20000"})
    void itKeepsWhatNobodyHasEvicted(int earlierEvictions) {
        Instance a = deployment.start();
        a.evictOtherTags(earlierEvictions);
        Instance late = startAndLoadWithoutRedis();
        a.prices().change("evicted", 11);

        proxy.heal();
        late.awaitPrice("evicted", 11);

        assertThat(late.price("kept")).isEqualTo(10);
        assertThat(deployment.database.loads("kept")).isOne();
        assertThat(warnings.about(NOTICE)).isEmpty();
    }

    /** Only a clock could tell that the eviction came before the load, and a failover may have changed the clock. */
    @ParameterizedTest
    @CsvSource({"0, 2", "5000, 1"})
    void anEarlierEvictionCostsOneReloadWhileItIsAmongTheRecordsThatItReads(int evictionsInBetween, int loads) {
        Instance a = deployment.start();
        a.prices().changeAndEvictAll("kept", 10);
        a.evictOtherTags(evictionsInBetween);
        Instance late = startAndLoadWithoutRedis();
        a.prices().change("evicted", 11);

        proxy.heal();
        late.awaitPrice("evicted", 11);

        assertThat(late.price("kept")).isEqualTo(10);
        assertThat(late.price("kept")).isEqualTo(10);
        assertThat(deployment.database.loads("kept")).isEqualTo(loads);
    }

    @ParameterizedTest
    @CsvSource({"100, 200", "100000, 6000"})
    void itDropsEverythingAndSaysSoIfItHasMissedTooMuch(int logSize, int laterEvictions) {
        Instance a = deployment.with("stampede.redis.log-size=" + logSize).start();
        Instance late = startAndLoadWithoutRedis();
        a.prices().change("evicted", 11);
        a.evictOtherTags(laterEvictions);

        proxy.heal();

        late.awaitPrice("evicted", 11);
        App.eventually(() -> assertThat(warnings.about(NOTICE)).hasSize(1));
    }

    @Test
    void itDropsEverythingIfAReplicaMayHaveLackedAWriteFromBeforeTheRecordsThatItReads() {
        Instance a = deployment.with("stampede.defaults.replica-lag=1h").start();
        a.prices().change("evicted", 10);
        a.evictOtherTags(6000);
        Instance late = startAndLoadWithoutRedis();
        // The replica catches up.
        deployment.database.set("evicted", 11);

        proxy.heal();

        late.awaitPrice("evicted", 11);
    }

    @Test
    void itDropsEverythingIfRedisHasLostTheLogMeanwhile() {
        Instance a = deployment.start();
        Instance late = startAndLoadWithoutRedis();
        a.prices().change("evicted", 11);
        a.app().close();
        deployment.redis.command("FLUSHALL");

        proxy.heal();

        late.awaitPrice("evicted", 11);
    }

    private Instance startAndLoadWithoutRedis() {
        proxy.cut();
        Instance late = deployment.startWithoutWaiting(proxy);
        assertThat(late.price("kept")).isEqualTo(10);
        assertThat(late.price("evicted")).isEqualTo(10);
        return late;
    }
}
