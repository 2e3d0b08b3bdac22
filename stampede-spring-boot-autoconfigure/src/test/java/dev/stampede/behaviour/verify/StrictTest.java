package dev.stampede.behaviour.verify;

import static dev.stampede.behaviour.verify.VerifiedPrices.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.stampede.StampedeException;
import dev.stampede.behaviour.verify.VerifiedPrices.Table;
import dev.stampede.testing.App;
import dev.stampede.testing.CallShape;
import dev.stampede.testing.Calls;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.NestedExceptionUtils;

/** Under {@code verify: strict}, each hit is compared with the method's result before it is returned. */
@Timeout(120)
class StrictTest {

    private final Table table = new Table();
    private App app;
    private VerifiedPrices prices;

    private void start(String... properties) {
        app = VerifiedPrices.verifying("strict", table).properties(properties).start();
        prices = app.bean(VerifiedPrices.class);
    }

    @AfterEach
    void stop() {
        app.close();
    }

    @ParameterizedTest
    @EnumSource
    void everyHitIsVerifiedAndOneThatDiffersThrowsAndIsEvicted(CallShape way) {
        start();
        for (int i = 0; i < 3; i++) {
            assertThat(read(app, way)).isEqualTo(1111);
        }
        assertThat(app.calls("prices", "hit")).isEqualTo(2);
        assertThat(app.meters("prices").matches()).isEqualTo(2);

        table.time.advance(Duration.ofSeconds(90));
        table.cents = 2222;
        assertThat(NestedExceptionUtils.getMostSpecificCause(catchThrowable(() -> read(app, way))))
                .isInstanceOf(StampedeException.class)
                .hasMessageContainingAll(
                        way == CallShape.HANDLE ? "'prices'" : "VerifiedPrices.",
                        way == CallShape.FLUX ? "at result[0].cents" : "at result.cents",
                        "90.0 s old",
                        "no evictor",
                        "stampede.caches.prices.verify=0%")
                .hasMessageNotContainingAny("1111", "2222");
        assertThat(read(app, way)).isEqualTo(2222);
        assertThat(app.meters("prices").mismatches()).isOne();
    }

    @Test
    void aBatchVerifiesItsHitsAndNotWhatItHasJustLoaded() {
        start();
        prices.batch(Set.of(1L, 2L));
        assertThat(prices.batch(Set.of(1L, 2L, 3L))).hasSize(3);
        assertThat(table.reads).hasValue(5);
        assertThat(app.meters("prices").matches()).isEqualTo(2);
    }

    @Test
    void aPageNamesThePartThatIsWrong() {
        start();
        Supplier<String> content = () -> "costs " + read(app, CallShape.BLOCKING);
        prices.page(content);
        table.cents = 2222;
        assertThatThrownBy(() -> prices.page(content)).hasMessageStartingWith("VerifiedPrices.blocking(long)");
        assertThat(prices.page(content)).isEqualTo("costs 2222");
    }

    @Test
    void aMethodThatNowThrowsDiffersUnlessItsOldValueMayStandIn() {
        start("stampede.caches.pages.stale-if-error=1h");
        read(app, CallShape.BLOCKING);
        prices.page(() -> "page");
        table.afterRead = () -> {
            throw new NoSuchElementException();
        };
        assertThat(prices.page(() -> "costs " + table.read(1))).isEqualTo("page");
        assertThatThrownBy(() -> read(app, CallShape.BLOCKING))
                .isInstanceOf(StampedeException.class)
                .hasCauseInstanceOf(NoSuchElementException.class);
    }

    @Test
    void aWriteWhoseEvictorIsStillRunningIsNoMismatch() throws Exception {
        start();
        read(app, CallShape.BLOCKING);
        CompletableFuture<CompletableFuture<Integer>> reader = new CompletableFuture<>();
        prices.change(1, 2222, () -> {
            reader.complete(Calls.async(() -> read(app, CallShape.BLOCKING)));
            App.eventually(() -> assertThat(table.reads).hasValue(2));
            for (int second = 0; second < 10; second++) {
                table.time.advance(Duration.ofSeconds(1));
                reader.join()
                        .copy()
                        .completeOnTimeout(0, 30, TimeUnit.MILLISECONDS)
                        .join();
            }
        });
        assertThat(reader.get().get()).isEqualTo(1111);
        assertThat(app.meters("prices").mismatches()).isZero();
    }

    @Test
    void aStaleValueThatTheMethodAllowsIsNoMismatchAndNorIsAPageThatHoldsOne() {
        start(
                "stampede.caches.prices.ttl=1m",
                "stampede.caches.prices.stale-while-revalidate=1h",
                "stampede.caches.pages.verify=strict");
        read(app, CallShape.BLOCKING);
        table.time.advance(Duration.ofMinutes(2));
        table.cents = 2222;
        Supplier<String> content = () -> "costs " + read(app, CallShape.BLOCKING);
        assertThat(prices.page(content)).isEqualTo("costs 1111");
        app.awaitIdle();
        assertThat(prices.page(content)).isEqualTo("costs 1111");
    }

    @Test
    void aPageThatMayLagBehindItsPartsIsNoMismatch() {
        start("stampede.caches.pages.follow-nested=false");
        Supplier<String> content = () -> "costs " + read(app, CallShape.BLOCKING);
        prices.page(content);
        prices.change(1, 2222, () -> {});
        assertThat(prices.page(content)).isEqualTo("costs 1111");
    }

    @Test
    void whatALaggingReplicaGaveIsNoMismatch() {
        start("stampede.caches.prices.replica-lag=2s");
        app.stampede().evict("prices", 1);
        read(app, CallShape.BLOCKING);
        table.cents = 2222;
        assertThat(read(app, CallShape.BLOCKING)).isEqualTo(1111);
    }

    @Test
    void aLoadLendsItsPermitToTheVerificationOfOneOfItsParts() {
        start("stampede.caches.prices.max-concurrent-loads=1", "stampede.caches.prices.timeout=2s");
        prices.page(() -> "costs 1111");
        table.afterRead = () -> {
            table.afterRead = () -> {};
            prices.page(() -> "costs " + prices.blocking(2).cents());
        };
        assertThat(read(app, CallShape.BLOCKING)).isEqualTo(1111);
        assertThat(app.meters("pages").matches()).isOne();
    }

    @Test
    void aMethodThatIsInterruptedOrCancelledIsNoMismatch() {
        start();
        read(app, CallShape.BLOCKING);
        for (RuntimeException stop :
                List.of(new IllegalStateException(new InterruptedException()), new CancellationException())) {
            table.afterRead = () -> {
                throw stop;
            };
            assertThat(read(app, CallShape.BLOCKING)).isEqualTo(1111);
        }
        assertThat(table.reads).hasValue(3);
    }

    @Test
    void aNameCanOptOut() {
        start("stampede.caches.prices.verify=0%");
        read(app, CallShape.BLOCKING);
        table.cents = 2222;
        assertThat(read(app, CallShape.BLOCKING)).isEqualTo(1111);
        assertThat(table.reads).hasValue(1);
    }
}
