package dev.stampede.behaviour.nested;

import static dev.stampede.behaviour.nested.PagesAndParts.page;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.nested.PagesAndParts.Link;
import dev.stampede.behaviour.nested.PagesAndParts.Loads;
import dev.stampede.behaviour.nested.PagesAndParts.Parts;
import dev.stampede.testing.App;
import dev.stampede.testing.CallShape;
import dev.stampede.testing.FakeTime;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** A page with a {@code ttl} of ten minutes lives no longer than its parts allow. */
class NestedLifetimesTest {

    private final Loads loads = new Loads();
    private final FakeTime time = new FakeTime();
    private App app;
    private Parts parts;

    private void start(String... properties) {
        app = PagesAndParts.with(loads)
                .bean("time", time)
                .properties("stampede.defaults.jitter=0s", "stampede.defaults.background-refresh=false")
                .properties(properties)
                .start();
        parts = app.bean(Parts.class);
    }

    @AfterEach
    void stop() {
        app.close();
    }

    @ParameterizedTest
    @EnumSource
    void aPageLivesForItsPartsShorterTtl(CallShape way) {
        start();
        assertLivesFor(ofSeconds(3), way, () -> parts.quote(1, () -> "quote"));
    }

    @ParameterizedTest
    @CsvSource({"BATCH,false", "BATCH,true", "HANDLE,false", "HANDLE,true", "FLUX,false", "FLUX,true"})
    void aBatchAHandleAndAFluxHandOnTheirTtl(CallShape shape, boolean isHit) {
        start();
        Function<String, String> part = quote -> switch (shape) {
            case BATCH -> parts.quotes(Set.of(1L, 2L), quote).get(1L);
            case HANDLE -> parts.quoteByHandle(1, quote);
            case FLUX -> parts.quoteStream(1, quote).blockLast();
            default -> throw new IllegalArgumentException(shape.name());
        };
        if (isHit) {
            assertThat(part.apply("earlier")).isEqualTo("earlier");
            time.advance(ofSeconds(2));
        }
        assertThat(assertLivesFor(ofSeconds(3), CallShape.BLOCKING, () -> part.apply("loaded")))
                .isEqualTo(isHit ? "earlier" : "loaded");
    }

    @Test
    void thatTtlIsCountedFromThePagesOwnLoadAtAnyDepth() {
        start();
        Supplier<String> section = () -> parts.section(() -> parts.quote(1, () -> "quote"));
        var unused = section.get();
        time.advance(ofSeconds(2));
        assertLivesFor(ofSeconds(3), CallShape.BLOCKING, section);
    }

    @Test
    void aPartThatBypassedStampedeHandsOnItsTtlToo() {
        start();
        assertLivesFor(ofSeconds(3), CallShape.BLOCKING, () -> parts.quote(-1, () -> "quote"));
    }

    @Test
    void anEmptyPartHandsOnItsEmptyTtl() {
        start();
        assertLivesFor(ofSeconds(5), CallShape.BLOCKING, () -> "stock: " + parts.stock(() -> null));
    }

    @ParameterizedTest
    @EnumSource
    void aPageExpiresByTheDeadlineInItsPartsResultWhateverItsStaleWindow(CallShape way) {
        start("stampede.caches.pages.stale-while-revalidate=1h", "stampede.caches.pages.background-refresh=true");
        Supplier<String> section = () -> parts.section(() -> parts.link(
                        () -> new Link("url", time.instant().plusSeconds(60)))
                .url());
        var unused = section.get();
        time.advance(ofSeconds(40));
        assertLivesFor(ofSeconds(20), way, section);
    }

    @Test
    void aPageIsServedStaleOnlyForAsLongAsItsShorterPartWouldBe() {
        start(
                "stampede.caches.pages.stale-while-revalidate=1h",
                "stampede.caches.pages.background-refresh=true",
                "stampede.caches.quotes.stale-while-revalidate=4s");
        page(app, CallShape.BLOCKING, 1, () -> parts.quote(1, () -> "old"));
        page(app, CallShape.BLOCKING, 2, () -> parts.quote(1, () -> "old"));
        time.advance(ofSeconds(6));
        assertThat(page(app, CallShape.BLOCKING, 1, () -> "new")).isEqualTo("old");
        time.advance(ofSeconds(1));
        assertThat(page(app, CallShape.BLOCKING, 2, () -> "new")).isEqualTo("new");
    }

    @Test
    void aPageWithAFallbackLivesForASecond() {
        start();
        parts.stock(() -> "12");
        time.advance(ofMinutes(2));
        assertLivesFor(ofSeconds(1), CallShape.BLOCKING, () -> parts.stock(NestedLifetimesTest::outage));
    }

    @ParameterizedTest
    @EnumSource
    void aPageWithAPartThatIsBeingRevalidatedLivesForASecond(CallShape way) {
        start("stampede.caches.quotes.stale-while-revalidate=1h", "stampede.caches.quotes.background-refresh=true");
        parts.quote(1, () -> "stale");
        time.advance(ofMinutes(2));
        CompletableFuture<String> refresh = new CompletableFuture<String>().orTimeout(20, TimeUnit.SECONDS);
        try {
            assertThat(assertLivesFor(ofSeconds(1), way, () -> parts.quote(1, refresh::join)))
                    .isEqualTo("stale");
        } finally {
            refresh.complete("fresh");
        }
    }

    @Test
    void aPageWithARejectedPartLivesForASecond() {
        start();
        assertLivesFor(ofSeconds(1), CallShape.BLOCKING, () -> parts.stock(() -> "unknown"));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, -1})
    void aPageWithAFailedPartLivesForASecondWhetherOrNotItsConditionHolds(long id) {
        start();
        assertLivesFor(ofSeconds(1), CallShape.BLOCKING, () -> {
            try {
                return parts.quote(id, NestedLifetimesTest::outage);
            } catch (IllegalStateException e) {
                return "unavailable";
            }
        });
        assertLivesFor(
                ofSeconds(1),
                CallShape.FUTURE,
                () -> parts.quoteLater(id, CompletableFuture.failedFuture(new IllegalStateException()))
                        .exceptionally(failure -> "unavailable")
                        .join());
        assertLivesFor(
                ofSeconds(1),
                CallShape.MONO,
                () -> parts.quoteReactively(id, Mono.error(new IllegalStateException()))
                        .onErrorReturn("unavailable")
                        .block());
    }

    @Test
    void aPageThatGaveUpOnASlowPartLivesForASecond() {
        start();
        CompletableFuture<String> slow = new CompletableFuture<>();
        assertLivesFor(
                ofSeconds(1),
                CallShape.BLOCKING,
                () -> parts.quoteLater(1, slow).getNow("unavailable"));
        slow.complete("quote");
    }

    @Test
    void aPartThatOnlyCoalescesLimitsNothing() {
        start();
        assertLivesFor(ofMinutes(10), CallShape.BLOCKING, () -> parts.onlyCoalesced(() -> "found"));
    }

    @Test
    void followNestedTurnsAllThatOff() {
        start("stampede.caches.pages.follow-nested=false");
        assertLivesFor(
                ofMinutes(10), CallShape.BLOCKING, () -> parts.quote(1, () -> "quote") + parts.stock(() -> "unknown"));
    }

    /** Returns the page that lived for that long. */
    private String assertLivesFor(Duration life, CallShape way, Supplier<String> body) {
        String first = page(app, way, 1, body);
        time.advance(life.minusMillis(1));
        assertThat(page(app, way, 1, () -> "reloaded")).as("just before").isEqualTo(first);
        time.advance(Duration.ofMillis(1));
        assertThat(page(app, way, 1, () -> "reloaded")).as("at the end").isEqualTo("reloaded");
        return first;
    }

    private static String outage() {
        throw new IllegalStateException("down");
    }
}
