package dev.stampede.redis;

import static dev.stampede.redis.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.remote.LogPage;
import dev.stampede.core.remote.LogView;
import dev.stampede.core.remote.RemoteRegion.Lease;
import dev.stampede.core.remote.RemoteRegion.StoreResult;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Redis answers, but with errors or with garbage. */
@ExtendWith(OutputCaptureExtension.class)
@UsesRedis
class RefusalTest {

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final RedisServer redis = fleet.server("--rename-command", "KEYS", "", "--rename-command", "SCAN", "");
    private final Instance a = fleet.join(redis);
    private final Instance b = fleet.join(redis);

    @Test
    void aFullRedisGivesNoLeasesButStillServesAndEvicts(CapturedOutput output) {
        long version = a.store("k", "value");
        long other = a.store("other", "value");
        Lease running = a.lease("running");

        redis.command("CONFIG", "SET", "maxmemory", "1");

        a.findsUnavailable("new");
        assertThat(a.complete(running, "value")).isEqualTo(StoreResult.FAILED);
        eventually().until(() -> output.toString().contains("OOM"));
        assertThat(output.toString()).containsOnlyOnce("Redis refuses");

        assertThat(b.read("k")).isEqualTo("value");
        assertThat(b.findsVersion("k", version)).isTrue();
        a.evict("k");
        b.awaitMessage("evicted k");
        assertThat(b.findsVersion("k", version)).isFalse();
        a.evictAll();
        assertThat(b.findsVersion("other", other)).isFalse();
        assertThat(output.toString()).doesNotContain("Redis is unavailable");
        assertThat(output.toString().lines().filter(line -> line.contains("Redis refuses")))
                .as("one warning for each instance that was refused")
                .hasSizeLessThanOrEqualTo(2);

        redis.command("CONFIG", "SET", "maxmemory", "0");
        b.lease("running");
    }

    @Test
    void aReadOnlyReplicaIsAnOutage(CapturedOutput output) {
        a.store("k", "value");
        b.tier.stop();
        FaultProxy unreachable = fleet.proxy(redis);
        unreachable.cut();

        redis.command("REPLICAOF", RedisEndpoint.HOST, String.valueOf(unreachable.port()));

        a.findsUnavailable("new");
        a.awaitDown();
        long errors = a.tier.errors();
        eventually().until(() -> a.tier.errors() > errors + 1);
        a.findsUnavailable("k");
        assertThat(output.toString())
                .containsOnlyOnce("Redis is unavailable")
                .contains("READONLY")
                .doesNotContain("Redis is back");

        redis.command("REPLICAOF", "NO", "ONE");
        a.awaitUp().store("new", "value");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"SET junk", "HSET head junk", "HSET record junk", "HSET record 1_evicted_%zz_k", "HDEL record"})
    void aGarbledLogIsReplacedByOneThatEveryInstanceHasFallenBehind(String damage) {
        LogPage page = a.evict(List.of("k")).get(0);
        List<String> words = new ArrayList<>(List.of(damage.split(" ")));
        words.replaceAll(word -> word.equals("record") ? "" + page.end().sequence() : word.replace('_', ' '));
        words.add(1, "stampede:" + fleet.namespace + ":#log");
        redis.command(words.toArray(String[]::new));

        LogView view = b.readLog(page.after().sequence(), 5);
        assertThat(view.floor().sequence()).isGreaterThan(page.end().sequence());
        assertThat(a.evict(List.of("k")).get(0).after()).isEqualTo(view.end());
    }

    @Test
    void keysOfAnotherTypeAreAMissThatHeals() {
        long version = a.store("k", "old");

        redis.command("SET", fleet.key("k"), "text");
        assertThat(a.findsVersion("k", version)).isFalse();
        a.store("k", "new");
        redis.command("DEL", fleet.generationKey());
        redis.command("RPUSH", fleet.generationKey(), "item");
        a.store("k", "newer");
        redis.command("SET", fleet.generationKey(), "not a token");
        a.store("k", "newest");

        assertThat(b.read("k")).isEqualTo("newest");
        assertThat(a.tier.errors()).isZero();
        assertThat((Long) redis.command("PTTL", fleet.generationKey())).isPositive();
    }

    @Test
    void garbledFieldsAreAMissThatHeals() {
        String huge = "9".repeat(30);
        List<String> garbage = List.of(
                "",
                "junk",
                "1 2 3",
                "1 1 2 3 4",
                huge + " " + huge + " 1 2 3 4",
                "1 1" + (" " + huge).repeat(4),
                "1-a b " + huge,
                "1".repeat(24),
                "z".repeat(24),
                "B".repeat(48),
                "C".repeat(48),
                "z".repeat(56));
        for (String junk : garbage) {
            for (String kind : List.of("3", "3s.*")) {
                a.store("k", "old");
                garble(kind, junk);
                b.store("k", "new");
                assertThat(a.read("k")).isEqualTo("new");
                a.evict("k");
            }
            a.lease("k");
            garble("3l.*", junk);
            b.lease("k");
            a.evict("k");
        }
        assertThat(a.tier.errors() + b.tier.errors()).isZero();
    }

    @Test
    void aGarbledValueCannotBeDecoded() {
        a.store("k", "value");

        garble("3v.*", "junk");

        assertThat(b.find("k").decoder().get()).isNull();
    }

    @Test
    void fieldsOfAnotherFormatAreLeftAloneUntilAnEviction() {
        redis.command("HSET", fleet.key("k"), "4", "later");

        a.store("k", "value");
        assertThat(redis.command("HGET", fleet.key("k"), "4")).isEqualTo("later");

        a.evict("k");
        assertThat(redis.command("EXISTS", fleet.key("k"))).isEqualTo(0L);
    }

    @Test
    void garbledMessagesAreIgnored() {
        for (String junk : List.of(
                "",
                "evicted",
                "unknown x products k",
                "evicted x products %zz",
                "evicted x other k",
                "evicted 1:2:3 products %zz")) {
            redis.command("PUBLISH", "stampede:" + fleet.namespace, junk);
        }

        a.evict("k");

        b.awaitMessage("evicted k");
        assertThat(b.heard).isEmpty();
    }

    private void garble(String fieldPattern, String junk) {
        String field = redis.strings("HKEYS", fleet.key("k")).stream()
                .filter(name -> name.matches(fieldPattern))
                .findFirst()
                .orElseThrow();
        redis.command("HSET", fleet.key("k"), field, junk);
    }
}
