package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.testing.App;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.FaultProxy.Direction;
import dev.stampede.testing.UsesRedis;
import dev.stampede.testing.Warnings;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The record in Redis of the evictions that an instance has yet to make. A cut connection stands for a kill here. */
@UsesRedis
class PendingEvictionTest {

    private static final String RECORDS = "stampede:test:#pending";
    private static final String SHORT_LEASE = "stampede.redis.lease=200ms";
    private static final String LONG_LEASE = "stampede.redis.lease=1h";

    static class Editor {

        @CoalescedEvict(name = "prices", key = "#ids")
        public void change(@Each List<String> ids, Runnable write) {
            write.run();
        }

        @CoalescedEvict(name = "prices", key = "#result")
        public String save(String id, Runnable write) {
            write.run();
            return id;
        }
    }

    @AutoClose
    private final Deployment deployment = new Deployment();

    @AutoClose
    private final Warnings warnings = new Warnings();

    private final FaultProxy proxy = deployment.proxy();

    @BeforeEach
    void addTheEditor() {
        deployment.application().customize(context -> context.registerBean("editor", Editor.class));
    }

    @Test
    void theSuccessorOfAnOnlyInstanceMakesItsEvictionsAndSaysSo() {
        Instance a = deployment.with(SHORT_LEASE).start(proxy);
        a.store("a");
        a.store("b");

        editor(a).change(List.of("a"), this::writeAndDie);
        Instance successor = deployment.start();

        successor.awaitPrice("a", 11);
        awaitNoRecord();
        assertThat(successor.price("b")).isEqualTo(10);
        assertThat(deployment.database.loads("b")).isOne();
        assertThat(warnings.about("about to evict")).singleElement().asString().doesNotContain("all of");
    }

    /** With so long a lease nothing replaces the record, and only the test can make it fall due. */
    @Test
    void evictionsThatAreAddedToARecordAreMadeToo() {
        Instance a = deployment.with(LONG_LEASE).start(proxy);
        a.store("a");

        editor(a).change(List.of("b"), () -> {
            awaitRecord();
            String owner = deployment.redis.strings("HMGET", RECORDS, "owners").get(0);
            editor(a).change(List.of("a"), () -> {
                deployment.redis.awaitReply("2", "HGET", RECORDS, owner + ":lines");
                writeAndDie();
            });
            deployment.redis.command("HSET", RECORDS, owner, "1");
        });

        deployment.with(SHORT_LEASE).start().awaitPrice("a", 11);
        awaitNoRecord();
    }

    @Test
    void aRecordThatWasSentDuringAnOutageIsWrittenWhenThatEnds() {
        Instance a = deployment.with(LONG_LEASE).start(proxy);
        proxy.cut();
        a.awaitRedis(false);

        editor(a).change(List.of("a"), () -> {
            proxy.heal();
            awaitRecord();
        });
    }

    @Test
    void aKeyThatOnlyTheResultWouldHaveToldCostsItsName() {
        Instance a = deployment.with(SHORT_LEASE).start(proxy);
        Instance b = deployment.start();
        b.store("a");

        editor(a).save("a", this::writeAndDie);

        b.awaitPrice("a", 11);
        assertThat(warnings.about("all of 'prices'")).isNotEmpty();
    }

    @Test
    void aRecordOfVeryManyKeysStaysSmallAndStillCoversThemAll() {
        Instance a = deployment.with(SHORT_LEASE).start(proxy);
        Instance b = deployment.start();
        b.store("a");
        List<String> ids = IntStream.rangeClosed(1, 50_000)
                .mapToObj(id -> id < 50_000 ? "other " + id : "a")
                .toList();

        editor(a).change(ids, () -> {
            awaitRecord();
            assertThat((Long) deployment.redis.command("MEMORY", "USAGE", RECORDS, "SAMPLES", "0"))
                    .isLessThan(500_000);
            assertThat((Long) deployment.redis.command("PTTL", RECORDS)).isPositive();
            writeAndDie();
        });

        b.awaitPrice("a", 11);
        assertThat((Long) deployment.redis.command("HLEN", "stampede:test:#log"))
                .as("records in the log, which needs none for the keys")
                .isLessThan(1000);
    }

    @Test
    void aRecordThatOneInstanceHasTakenIsNotDueForTheOthers() {
        Instance a = deployment.with(SHORT_LEASE).start(proxy);
        FaultProxy toB = deployment.proxy();
        Instance b = deployment.start(toB);
        b.store("a");
        toB.hold(Direction.REPLIES);

        editor(a).change(List.of("a"), this::writeAndDie);
        a.awaitRedis(false);
        String owner = deployment.redis.strings("HMGET", RECORDS, "owners").get(0);
        List<String> deadline = deployment.redis.strings("HMGET", RECORDS, owner);

        App.eventually(() -> assertThat(deployment.redis.strings("HMGET", RECORDS, owner))
                .doesNotContainNull()
                .isNotEqualTo(deadline));
        toB.heal();
        b.awaitPrice("a", 11);
    }

    @ParameterizedTest
    @ValueSource(strings = {"FLUSHALL", "SET " + RECORDS + " junk", "HSET " + RECORDS + " owners junk"})
    void aRecordThatRedisHasLostIsWrittenAgain(String damage) {
        Instance a = deployment.with(SHORT_LEASE).start(proxy);

        editor(a).change(List.of("a"), () -> {
            awaitRecord();
            deployment.redis.command(damage.split(" "));
            App.eventually(() -> assertThat(String.valueOf(deployment.redis.command("TYPE", RECORDS)))
                    .isEqualTo("hash"));
            App.eventually(
                    () -> assertThat(deployment.redis.strings("HVALS", RECORDS)).doesNotContain("junk"));
            a.store("a");
            writeAndDie();
        });

        deployment.start().awaitPrice("a", 11);
    }

    @Test
    void anInstanceThatIsAliveKeepsItsRecordFromFallingDue() {
        Instance a = deployment.with(SHORT_LEASE).start();

        editor(a).change(List.of("a"), () -> {
            awaitRecord();
            String owner = deployment.redis.strings("HMGET", RECORDS, "owners").get(0);
            List<String> head = deployment.redis.strings("HMGET", RECORDS, owner);
            App.eventually(() -> assertThat(deployment.redis.strings("HMGET", RECORDS, owner))
                    .doesNotContainNull()
                    .isNotEqualTo(head));
        });
    }

    @Test
    void anEvictionThatHasBeenMadeLeavesNoRecord() {
        Instance a = deployment.start();

        editor(a).change(List.of("a"), this::awaitRecord);

        awaitNoRecord();
    }

    @Test
    void aStopLeavesNoRecord() {
        Instance a = deployment.start();
        editor(a).change(List.of("a"), this::awaitRecord);

        a.app().close();

        assertThat(deployment.redis.command("EXISTS", RECORDS)).isEqualTo(0L);
    }

    @Test
    void aWriteDoesNotWaitForItsRecord() {
        Instance a = deployment.start(proxy);
        proxy.hold(Direction.REQUESTS);

        editor(a).change(List.of("a"), () -> {
            assertThat(a.app().redisErrors()).as("steps that have timed out").isZero();
            assertThat(deployment.redis.command("EXISTS", RECORDS)).isEqualTo(0L);
            proxy.heal();
            awaitRecord();
        });
    }

    private void writeAndDie() {
        awaitRecord();
        deployment.database.set("a", 11);
        proxy.cut();
    }

    private void awaitRecord() {
        deployment.redis.awaitReply("1", "EXISTS", RECORDS);
    }

    private void awaitNoRecord() {
        deployment.redis.awaitReply("0", "EXISTS", RECORDS);
    }

    private static Editor editor(Instance instance) {
        return instance.app().bean(Editor.class);
    }
}
