package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.UsesRedis;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Redis answers in a way that Stampede does not expect, refuses its messages, or serves another deployment too. */
@ExtendWith(OutputCaptureExtension.class)
@UsesRedis
class OddServerTest {

    @AutoClose
    private final Deployment deployment = new Deployment();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                // Times as text, an answer of acquire that does not exist, and the same of complete.
                "(?m)^:(\\d{16})$     | +x$1",
                "leased               | teased",
                "PUBLISHED            | PUBLISHER",
                // An append's reply with nothing in it.
                "\\*[34](\\r\\n:\\d+){3,4} | *0"
            })
    void nonsenseFailsNoCallAndNoEviction(String reply, String nonsense, CapturedOutput output) {
        FaultProxy proxy = deployment.proxy();
        Instance a = deployment.start(proxy);
        a.store("warm");
        proxy.rewriteReplies(text -> text.replaceAll(reply, nonsense));

        for (int price = 11; price <= 13; price++) {
            a.store("a");
            a.prices().change("a", price);
            assertThat(a.price("a")).isEqualTo(price);
        }

        a.app().awaitIdle();
        assertThat(output.toString()).containsOnlyOnce("a reply that Stampede cannot read");
    }

    @Test
    void aScriptThatMayNotPublishIsReportedOnceAndEvictionsStillArrive(CapturedOutput output) {
        deployment.redis.command("ACL", "SETUSER", "default", "-publish");
        Instance a = deployment.with("stampede.redis.recheck=200ms").start();
        Instance b = deployment.start();

        for (int price = 11; price <= 12; price++) {
            b.store("a");
            a.prices().change("a", price);
            b.awaitPrice("a", price);
        }

        assertThat(output.toString()).containsOnlyOnce("Allow PUBLISH");
    }

    @Test
    void deploymentsOnTwoDatabasesDoNotEvictEachOther() {
        Instance staging = deployment.start();
        Instance stagingWitness = deployment.start();
        Instance production = deployment.with("spring.data.redis.database=1").start();
        Instance other = deployment.start();
        deployment.assertCooperation(other, production, "a");
        production.store("kept");
        stagingWitness.store("kept");

        staging.prices().change("kept", 11);
        stagingWitness.awaitPrice("kept", 11);
        // This message reaches production after staging's would have.
        other.prices().change("a", 13);
        production.awaitPrice("a", 13);

        long hits = production.calls("hit", "local");
        assertThat(production.price("kept")).isEqualTo(10);
        assertThat(production.calls("hit", "local")).isEqualTo(hits + 1);
    }
}
