package dev.stampede.behaviour.lifetimes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.core.Engine;
import dev.stampede.testing.App;
import dev.stampede.testing.OneJvm;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifetimeTest extends OneJvm {

    record Token(Instant expiresAt, Duration validFor) {}

    static class Tokens {
        private final Row row;

        Tokens(Row row) {
            this.row = row;
        }

        @Coalesced(ttl = "#result.expiresAt")
        public Token until(long seconds) {
            return issue(seconds);
        }

        @Coalesced(ttl = "#result.validFor", jitter = "20s")
        public Token lasting(long seconds, long id) {
            return issue(seconds);
        }

        @Coalesced(ttl = "#result.expiresAt", emptyTtl = "5s")
        public Optional<Token> optional(long seconds) {
            return Optional.ofNullable(issue(seconds));
        }

        private Token issue(long seconds) {
            row.loads.incrementAndGet();
            return seconds == 0
                    ? null
                    : new Token(row.time.instant().plusSeconds(seconds), Duration.ofSeconds(seconds));
        }
    }

    private static final int KEYS = 1000;

    /** Loads many keys at once, and returns for each the first whole second at which it had to be loaded again. */
    private List<Integer> lifetimes(Consumer<Integer> call, int lastSecond) {
        Set<Integer> living = new HashSet<>(IntStream.range(0, KEYS).boxed().toList());
        living.forEach(call);
        List<Integer> lifetimes = new ArrayList<>();
        for (int second = 1; second <= lastSecond; second++) {
            advanceMillis(1000);
            for (Integer id : List.copyOf(living)) {
                int loads = row.loads.get();
                call.accept(id);
                if (row.loads.get() > loads) {
                    living.remove(id);
                    lifetimes.add(second);
                }
            }
        }
        assertThat(living).isEmpty();
        return lifetimes;
    }

    private static void assertSpread(List<Integer> lifetimes, int from, int to) {
        assertThat(lifetimes).allSatisfy(second -> assertThat(second).isBetween(from, to));
        assertThat(lifetimes)
                .containsAll(IntStream.rangeClosed(from + 1, to).boxed().toList());
        assertThat(lifetimes.stream().mapToInt(i -> i).average().orElseThrow())
                .isBetween((from + to) / 2.0 - 1.5, (from + to) / 2.0 + 2.5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"30s", "50%"})
    void lifetimesSpreadOverTheJitter(String jitter) {
        start("ttl=60s jitter=" + jitter);
        assertSpread(lifetimes(this::item, 90), 60, 90);
    }

    @Test
    void jitterShortensATtlThatComesFromTheResult() {
        start("ttl=60s", Tokens.class);
        Tokens tokens = app.bean(Tokens.class);
        assertSpread(lifetimes(id -> tokens.lasting(60, id), 60), 40, 60);
    }

    @Test
    void theTtlRunsFromTheEndOfTheLoad() {
        start("ttl=60s refresh-ahead=false");
        row.loadTime = Duration.ofSeconds(10);
        item();
        row.value = 12;

        advanceMillis(59_999);
        assertThat(item()).isEqualTo(10);
        advanceMillis(1);
        assertThat(item()).isEqualTo(12);
    }

    @Test
    void anEmptyResultLivesForEmptyTtlWithItsShareOfTheJitter() {
        start("ttl=100s jitter=50s empty-ttl=10s");
        row.value = null;
        assertSpread(lifetimes(this::item, 15), 10, 15);
    }

    @Test
    void anEmptyTtlOfZeroStoresNoEmptyResult() {
        start("ttl=60s empty-ttl=0s");
        row.value = null;
        assertThat(item()).isNull();
        row.value = 12;
        assertThat(item()).isEqualTo(12);
    }

    @Test
    void aResultCanNameItsOwnExpiry() {
        start("ttl=60s", Tokens.class);
        Tokens tokens = app.bean(Tokens.class);
        Token first = tokens.until(30);

        advanceMillis(29_999);
        assertThat(tokens.until(30)).isEqualTo(first);
        advanceMillis(1);
        assertThat(tokens.until(30)).isNotEqualTo(first);
    }

    @ParameterizedTest
    @ValueSource(longs = {-5, 0})
    void anExpiredOrEmptyResultWithItsOwnTtlIsReturnedButNotStored(long seconds) {
        start("ttl=60s", Tokens.class);
        Tokens tokens = app.bean(Tokens.class);

        assertThat(tokens.until(seconds)).isEqualTo(tokens.until(seconds));
        assertThat(row.loads).hasValue(2);
    }

    @Test
    void emptyTtlCoversTheEmptyResultsOfAComputedTtl() {
        start("ttl=60s", Tokens.class);
        Tokens tokens = app.bean(Tokens.class);
        tokens.optional(0);
        tokens.optional(30);

        advanceMillis(4999);
        assertThat(tokens.optional(0)).isEmpty();
        assertThat(row.loads).hasValue(2);
        advanceMillis(1);
        assertThat(tokens.optional(0)).isEmpty();
        assertThat(tokens.optional(30)).isPresent();
        assertThat(row.loads).hasValue(3);
    }

    @Test
    void centuriesOfTtlDoNotOverflow() {
        start("ttl=365000d jitter=365000d stale-if-error=365000d timeout=365000d");
        item();
        row.time.advance(Duration.ofDays(3650));
        item();
        assertThat(row.loads).hasValue(1);
    }

    @Test
    void memoryStaysWithinItsBound() {
        start("ttl=60s max-memory=100KB");

        LongStream.range(0, 10_000).forEach(this::item);

        assertThat(app.meters("items").memory()).isBetween(50 * 1024L, 100 * 1024L);
        assertThat(app.meters("items").entries()).isBetween(100L, 1000L);
    }

    @Test
    void aSweepDropsOnlyWhatCanNeverBeServed() {
        start("ttl=5s stale-if-error=10s");
        item(1);
        advanceMillis(9000);
        item(2);
        advanceMillis(6000);

        app.bean(Engine.class).sweep();

        assertThat(app.meters("items").entries()).isEqualTo(1);
        row.failure = new IOException();
        assertThat(item(2)).isEqualTo(10);
    }

    @Test
    void aDefaultEmptyTtlDoesNotMakeAMethodWithoutATtlStore() {
        row.value = null;
        try (App sharing = App.with(Items.class)
                .bean("row", row)
                .properties("stampede.defaults.empty-ttl=1m")
                .start()) {
            assertThat(sharing.report("items").methods().get(0).notices())
                    .contains("shares running calls only, because it has no ttl");
        }
    }
}
