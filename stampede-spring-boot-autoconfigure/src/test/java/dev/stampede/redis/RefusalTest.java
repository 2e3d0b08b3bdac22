package dev.stampede.redis;

import static dev.stampede.redis.Instance.MINUTE;
import static dev.stampede.redis.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.SharedEntries.Answer;
import dev.stampede.core.SharedEntries.Ask;
import dev.stampede.core.SharedEntries.Claim;
import dev.stampede.core.SharedEntries.Copy;
import dev.stampede.core.SharedEntries.Lease;
import dev.stampede.core.SharedEntries.Loaded;
import dev.stampede.core.SharedEntries.Standing;
import dev.stampede.core.SharedEntries.Takes;
import dev.stampede.core.SharedEntries.Version;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import dev.stampede.value.copy.Snapshot;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Redis answers, but with errors or with garbage. */
@ExtendWith(OutputCaptureExtension.class)
class RefusalTest {

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final RedisServer redis = fleet.server("--rename-command", "KEYS", "", "--rename-command", "SCAN", "");
    private final Instance a = fleet.join(redis);
    private final Instance b = fleet.join(redis);

    @Test
    void aFullRedisGivesNoLeasesButStillServesAndEvicts(CapturedOutput output) {
        Version version = a.store("k", "value");
        Version other = a.store("other", "value");
        Lease running = a.lease("running");

        redis.command("CONFIG", "SET", "maxmemory", "1");

        a.findsUnavailable("new");
        assertThat(a.complete(running, "value")).isEqualTo(Standing.UNKNOWN);
        assertThat(a.confirm("new", null)).isEqualTo(Standing.UNKNOWN);
        assertThat(b.read("k")).isEqualTo("value");
        assertThat(b.confirm("k", version)).isEqualTo(Standing.CURRENT);
        a.evict("k");
        b.awaitMessage("evicted k");
        assertThat(b.confirm("k", version)).isEqualTo(Standing.GONE);
        a.evictAll();
        assertThat(b.confirm("other", other)).isEqualTo(Standing.GONE);
        eventually().until(() -> output.toString().contains("OOM"));
        assertThat(output.toString()).containsOnlyOnce("Redis refuses").doesNotContain("Redis is unavailable");

        redis.command("CONFIG", "SET", "maxmemory", "0");
        assertThat(a.confirm("new", null)).isEqualTo(Standing.GONE);
        b.lease("running");
    }

    @Test
    void aReadOnlyReplicaIsAnOutage(CapturedOutput output) {
        a.store("k", "value");
        b.tier.stop();
        FaultProxy unreachable = fleet.proxy(redis);
        unreachable.cut();

        redis.command("REPLICAOF", RedisEndpoint.HOST, String.valueOf(unreachable.port()));

        assertThat(a.confirm("new", null)).isEqualTo(Standing.UNKNOWN);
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

    @Test
    void aKeyWhoseEvictionIsOwedIsNeitherReadNorStoredNorConfirmed() {
        Version version = a.store("k", "old");
        Lease running = a.lease(new Ask("k", null, Takes.NOTHING, Claim.EXCLUSIVE));
        a.store("other", "value");
        String name = fleet.generationKey();
        redis.command("ACL", "SETUSER", "default", "resetkeys", "~" + name, "~" + name + ":other", "~*#probe*");

        a.evict("k");

        long errors = a.tier.errors();
        assertThat(a.entries.acquire(List.of(Instance.ask("k"))))
                .isCompletedWithValue(List.of(new Answer.Unavailable()));
        assertThat(a.entries.confirm(List.of(new Copy("k", version)))).isCompletedWithValue(List.of(Standing.UNKNOWN));
        assertThat(a.entries.complete(List.of(new Loaded(running, Snapshot.sharing("old"), a.freshFor(MINUTE)))))
                .isCompletedWithValue(List.of(Standing.UNKNOWN));
        assertThat(a.tier.leases()).isZero();
        assertThat(a.read("other")).isEqualTo("value");
        eventually().until(() -> a.tier.errors() > errors + 1);

        redis.command("ACL", "SETUSER", "default", "allkeys");
        a.tier.stop();
        assertThat(b.confirm("k", version)).isEqualTo(Standing.GONE);
    }

    @Test
    void keysOfAnotherTypeAreAMissThatHeals() {
        Version version = a.store("k", "old");

        redis.command("SET", fleet.key("k"), "text");
        assertThat(a.confirm("k", version)).isEqualTo(Standing.GONE);
        assertThat(a.confirm("k", null)).isEqualTo(Standing.GONE);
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
                "", "junk", "1 2 3", huge + " " + huge + " 1 2 3 4", "1 1" + (" " + huge).repeat(4), "1-a b " + huge);
        for (String junk : garbage) {
            for (String kind : List.of("1", "1:s:.*")) {
                a.store("k", "old");
                garble(kind, junk);
                b.store("k", "new");
                assertThat(a.read("k")).isEqualTo("new");
                a.evict("k");
            }
            a.lease("k");
            garble("1:l:.*", junk);
            b.lease("k");
            a.evict("k");
        }
        assertThat(a.tier.errors() + b.tier.errors()).isZero();
    }

    @Test
    void aGarbledValueCannotBeDecoded() {
        a.store("k", "value");

        garble("1:v:.*", "junk");

        assertThat(b.find("k").decoder().get()).isNull();
    }

    @Test
    void fieldsOfAnotherFormatAreLeftAloneUntilAnEviction() {
        redis.command("HSET", fleet.key("k"), "2", "later");

        a.store("k", "value");
        assertThat(redis.command("HGET", fleet.key("k"), "2")).isEqualTo("later");

        a.evict("k");
        assertThat(redis.command("EXISTS", fleet.key("k"))).isEqualTo(0L);
    }

    @Test
    void garbledMessagesAreIgnored() {
        for (String junk :
                List.of("", "evicted", "unknown x products k", "evicted x products %zz", "evicted x other k")) {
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
