package dev.stampede.behaviour.verify;

import static dev.stampede.behaviour.verify.VerifiedPrices.read;
import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.behaviour.verify.VerifiedPrices.Table;
import dev.stampede.metrics.Report;
import dev.stampede.metrics.StampedeEndpoint;
import dev.stampede.testing.App;
import dev.stampede.testing.CallShape;
import dev.stampede.testing.Calls;
import dev.stampede.testing.Meters;
import dev.stampede.testing.Warnings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With a share, hits are served as usual and a worker verifies some of them. */
class ShareOfHitsTest {

    private final Table table = new Table();
    private App app;

    @AfterEach
    void stop() {
        if (app != null) {
            app.close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWrongHitIsServedAndThenCountedLoggedAndEvicted(CallShape way) {
        app = VerifiedPrices.verifying("100%", table).start();
        try (Warnings warnings = new Warnings()) {
            read(app, way);
            table.cents = 2222;
            assertThat(read(app, way)).isEqualTo(1111);
            awaitMismatch();
            assertThat(read(app, way)).isEqualTo(2222);
            assertThat(warnings.about("a hit differs"))
                    .singleElement()
                    .asString()
                    .contains(".cents");
        }
    }

    @Test
    void operatorsSeeTheCounterAndTheLatestMismatches() {
        app = VerifiedPrices.verifying("100%", table)
                .properties("management.endpoints.web.exposure.include=stampede")
                .start();
        read(app, CallShape.BLOCKING);
        read(app, CallShape.BLOCKING);
        eventually(() -> assertThat(meters().matches()).isOne());
        table.cents = 2222;
        eventually(() -> {
            read(app, CallShape.BLOCKING);
            assertThat(table.reads).hasValueGreaterThan(2);
        });
        awaitMismatch();

        assertThat(List.of(meters().matches(), meters().mismatches())).containsOnly(1L);
        Report.Name report = app.bean(StampedeEndpoint.class).report().names().get("prices");
        assertThat(report.mismatches()).singleElement().satisfies(mismatch -> {
            assertThat(mismatch.method()).isEqualTo("VerifiedPrices.blocking(long)");
            assertThat(mismatch.path()).isEqualTo("result.cents");
        });
    }

    @Test
    void aSmallShareVerifiesAboutThatManyHitsAtMost() {
        app = VerifiedPrices.verifying("1%", table).start();
        int hits = 0;
        for (; meters().matches() < 20; hits++) {
            read(app, CallShape.BLOCKING);
        }
        // Twenty draws take 2,000 hits on average, and fewer than 500 once in millions of runs.
        assertThat(hits).isGreaterThan(500);
    }

    @Test
    void aNameGetsOneLoadAtATimeHoweverManyHitsItHas() {
        app = VerifiedPrices.verifying("100%", table).start();
        for (CallShape way : CallShape.values()) {
            read(app, way);
        }
        CompletableFuture<Void> resume = new CompletableFuture<>();
        table.afterRead = resume::join;
        Calls.results(Calls.herd(
                60, number -> read(app, List.of(CallShape.values()).get(number % 6))));
        eventually(() -> assertThat(table.reads).hasValueGreaterThan(6));
        assertHitsAddNoLoad();
        assertThat(table.reads).hasValue(7);
        resume.complete(null);
    }

    @Test
    void itStandsBackWhileTheNamesLoadsAreFailing() {
        app = VerifiedPrices.verifying("100%", table).start();
        read(app, CallShape.BLOCKING);
        table.afterRead = () -> {
            throw new IllegalStateException("down");
        };
        assertThatThrownBy(() -> app.bean(VerifiedPrices.class).blocking(2)).hasMessage("down");
        assertHitsAddNoLoad();

        table.time.advance(Duration.ofSeconds(5));
        eventually(() -> {
            read(app, CallShape.BLOCKING);
            assertThat(table.reads).hasValueGreaterThan(2);
        });
        assertHitsAddNoLoad();
        assertThat(meters().mismatches()).as("its own failure is no mismatch").isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void itStandsBackWhileCallsAreWaitingOrTheLimitOfLoadsIsReached(int limit) {
        app = VerifiedPrices.verifying("100%", table)
                .properties("stampede.caches.prices.max-concurrent-loads=" + limit)
                .start();
        read(app, CallShape.BLOCKING);
        CompletableFuture<Void> resume = new CompletableFuture<>();
        table.afterRead = resume::join;
        var slow =
                Calls.herd(2 - limit, number -> app.bean(VerifiedPrices.class).blocking(2));
        eventually(() -> assertThat(table.reads).hasValue(2));
        app.awaitWaiters("prices", 1 - limit);
        assertHitsAddNoLoad();
        resume.complete(null);
        Calls.results(slow);
    }

    @Test
    void aWriteThatEvictsOrRefreshesAMomentLaterIsNoMismatch() {
        app = VerifiedPrices.verifying("100%", table).start();
        Runnable[] followUps = {
            () -> app.stampede().evict("prices", 1), () -> app.stampede().refresh(() -> read(app, CallShape.BLOCKING))
        };
        for (Runnable followUp : followUps) {
            // The evictor of another key keeps the suspect waiting, however slow this machine is.
            app.bean(VerifiedPrices.class).change(2, table.cents, () -> {
                app.stampede().refresh(() -> read(app, CallShape.BLOCKING));
                int read = table.cents;
                table.cents = read + 1;
                int before = table.reads.get();
                eventually(() -> {
                    read(app, CallShape.BLOCKING);
                    assertThat(table.reads).hasValueGreaterThan(before);
                });
                followUp.run();
            });
            long matches = meters().matches();
            eventually(() -> {
                read(app, CallShape.BLOCKING);
                assertThat(meters().matches()).isGreaterThan(matches);
            });
        }
        assertThat(meters().mismatches()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"5", "true", "101%", "-1%", "always"})
    void aShareThatIsNoPercentageStopsStartUp(String share) {
        assertThatThrownBy(() -> VerifiedPrices.verifying(share, table).start()).hasStackTraceContaining("verify");
    }

    private Meters meters() {
        return app.meters("prices");
    }

    private void awaitMismatch() {
        eventually(() -> {
            table.time.advance(Duration.ofSeconds(1));
            assertThat(meters().mismatches()).isOne();
        });
    }

    private void assertHitsAddNoLoad() {
        int before = table.reads.get();
        for (int i = 0; i < 100; i++) {
            read(app, CallShape.BLOCKING);
            LockSupport.parkNanos(1_000_000);
        }
        assertThat(table.reads).hasValue(before);
    }
}
