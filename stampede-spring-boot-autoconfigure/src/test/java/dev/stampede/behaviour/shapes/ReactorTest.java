package dev.stampede.behaviour.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.stampede.Coalesced;
import dev.stampede.KeyScope;
import dev.stampede.behaviour.shapes.Site.Tier;
import dev.stampede.testing.App;
import dev.stampede.testing.UsesRedis;
import dev.stampede.testing.Warnings;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.util.context.Context;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ReactorTest {

    private static final Duration SOONER_THAN_THE_TIMEOUT = Duration.ofSeconds(20);

    static class Sources {

        private final Database database;

        Sources(Database database) {
            this.database = database;
        }

        @Coalesced(ttl = "60s", staleWhileRevalidate = "10s")
        public Mono<String> signed(long id) {
            return Mono.fromFuture(database.query(id))
                    .flatMap(name -> Mono.deferContextual(context -> Mono.just(name + " by " + context.get("user"))));
        }

        @Coalesced(name = "monos", key = "#id", ttl = "60s", emptyTtl = "5s")
        public Mono<String> mono(long id, Supplier<Mono<String>> source) {
            return source.get();
        }

        @Coalesced(name = "fluxes", key = "#id", ttl = "60s")
        public Flux<List<Integer>> flux(long id, Supplier<Flux<List<Integer>>> source) {
            return source.get();
        }

        @Coalesced(ttl = "60s")
        public Mono<String> consume(List<String> words) {
            String all = String.join(" ", words);
            words.clear();
            return Mono.just(all);
        }

        @Coalesced(key = "#id", ttl = "60s")
        public Mono<String> join(long id, List<String> words) {
            return Mono.just(String.join(" ", words));
        }
    }

    private final AtomicInteger loads = new AtomicInteger();

    private static Site site(Tier tier) {
        return new Site(tier, App.with(Sources.class).properties("stampede.caches.fluxes.max-memory=100KB"));
    }

    private Mono<String> counted() {
        return Mono.just("load " + loads.incrementAndGet());
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "REDIS"})
    @UsesRedis
    void theLoadHasItsLeadersContextAndEachSubscriberKeepsItsOwn(Tier tier) {
        try (Site site = site(tier)) {
            Mono<String> call = site.a
                    .bean(Sources.class)
                    .signed(1)
                    .flatMap(name -> Mono.deferContextual(context -> Mono.just(name + " for " + context.get("user"))));
            CompletableFuture<String> leader = as("ann", call);
            CompletableFuture<String> waiter = as("bob", call);
            site.database.load(1, 1).complete("lamp");
            assertThat(leader.join()).isEqualTo("lamp by ann for ann");
            assertThat(waiter.join()).isEqualTo("lamp by ann for bob");

            site.time.advance(Duration.ofSeconds(61));
            assertThat(as("cat", call).join()).isEqualTo("lamp by ann for cat");
            site.database.load(1, 2).complete("desk");
            site.a.awaitIdle();

            assertThat(as("dan", call).join()).isEqualTo("desk by cat for dan");
        }
    }

    @Test
    void eachSubscriptionToAKeptMonoIsACallOfItsOwn() {
        try (Site site = site(Tier.LOCAL)) {
            Sources sources = site.a.bean(Sources.class);
            Mono<String> kept = sources.mono(1, this::counted);
            assertThat(loads).as("before any subscription").hasValue(0);

            assertThat(kept.repeat(2).collectList().block()).containsExactly("load 1", "load 1", "load 1");
            assertThat(site.a.calls("monos", "hit")).isEqualTo(2);

            Mono<String> madeWhileStored = sources.mono(1, this::counted);
            site.time.advance(Duration.ofSeconds(61));
            assertThat(madeWhileStored.block()).isEqualTo("load 2");

            site.a.stampede().evict("monos", 1);
            assertThat(kept.block()).isEqualTo("load 3");
            assertThat(site.a
                            .stampede()
                            .refresh(() -> sources.mono(1, this::counted))
                            .block())
                    .isEqualTo("load 4");
        }
    }

    @Test
    void aRetryLoadsAgain() {
        try (Site site = site(Tier.LOCAL)) {
            Mono<String> flaky = site.a
                    .bean(Sources.class)
                    .mono(1, () -> loads.incrementAndGet() < 3 ? Mono.error(new IOException()) : Mono.just("lamp"));

            assertThat(flaky.retry(2).block()).isEqualTo("lamp");
            assertThat(loads).hasValue(3);
        }
    }

    @Test
    void anEmptyMonoLivesForEmptyTtl() {
        try (Site site = site(Tier.LOCAL)) {
            Mono<String> empty =
                    site.a.bean(Sources.class).mono(1, () -> counted().ignoreElement());
            assertThat(empty.repeat(1).collectList().block()).isEmpty();
            assertThat(loads).hasValue(1);

            site.time.advance(Duration.ofSeconds(6));

            assertThat(empty.block()).isNull();
            assertThat(loads).hasValue(2);
        }
    }

    @Test
    void everyLoadGetsTheArgumentsAsTheyWereAtTheCall() {
        try (Site site = site(Tier.LOCAL)) {
            List<String> words = new ArrayList<>(List.of("a", "b"));
            Mono<String> kept = site.a.bean(Sources.class).consume(words);
            words.add("c");

            assertThat(kept.block()).isEqualTo("a b");
            site.time.advance(Duration.ofSeconds(61));
            assertThat(kept.block()).as("after the method has changed its own").isEqualTo("a b");
        }
    }

    @Test
    void aCallThatFoundAnEntryLoadsLaterWithItsArgumentsAsTheyAreThen() {
        try (Site site = site(Tier.LOCAL)) {
            Sources sources = site.a.bean(Sources.class);
            assertThat(sources.join(1, List.of("first")).block()).isEqualTo("first");
            List<String> words = new ArrayList<>(List.of("a", "b"));
            Mono<String> kept = sources.join(1, words);
            words.add("c");

            assertThat(kept.block()).isEqualTo("first");
            site.time.advance(Duration.ofSeconds(61));
            assertThat(kept.block()).isEqualTo("a b c");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCallThatFoundAnEntryRunsUncachedOnceItsKeyHasChanged(boolean scoped) {
        App.Builder builder = App.with(Sources.class);
        try (Site site = new Site(Tier.LOCAL, scoped ? builder.bean("scope", (KeyScope) () -> "one") : builder)) {
            Sources sources = site.a.bean(Sources.class);
            sources.consume(new ArrayList<>(List.of("a"))).block();
            List<String> words = new ArrayList<>(List.of("a"));
            Mono<String> kept = sources.consume(words);
            words.add("b");
            site.time.advance(Duration.ofMinutes(2));

            assertThat(kept.block()).isEqualTo("a b");
            assertThat(kept.block()).isEqualTo("a b");
            assertThat(sources.consume(new ArrayList<>(List.of("a"))).block()).isEqualTo("a");
        }
    }

    @Test
    void aHitDoesNotLookAtAnArgumentOutsideItsKey() {
        try (Site site = site(Tier.LOCAL)) {
            Sources sources = site.a.bean(Sources.class);
            List<String> large = new ArrayList<>(Collections.nCopies(1_000_000, "word"));
            sources.join(1, List.of("first")).block();
            sources.join(1, large).block();
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

            long before = threads.getCurrentThreadAllocatedBytes();
            assertThat(sources.join(1, large).block()).isEqualTo("first");

            assertThat(threads.getCurrentThreadAllocatedBytes() - before)
                    .as("less than a byte for each element")
                    .isLessThan(large.size());
        }
    }

    @Test
    void aMethodThatThrowsOrReturnsNullFailsItsSubscriber() {
        try (Site site = site(Tier.LOCAL)) {
            Sources sources = site.a.bean(Sources.class);
            Mono<String> throwing = sources.mono(1, () -> {
                throw new ArithmeticException();
            });

            StepVerifier.create(throwing).verifyError(ArithmeticException.class);
            assertThatThrownBy(sources.mono(1, () -> null)::block).hasMessageContaining("null in place of a Mono");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "REDIS"})
    @UsesRedis
    void aFluxIsReplayedInOrderOnDemandWithElementsOfTheCallersOwn(Tier tier) {
        try (Site site = site(tier)) {
            Supplier<Flux<List<Integer>>> source =
                    () -> counted().thenMany(Flux.range(1, 3)).map(number -> new ArrayList<>(List.of(number)));
            site.a.bean(Sources.class).flux(1, source).doOnNext(List::clear).blockFirst();

            for (App app : List.of(site.a, site.a, site.b)) {
                StepVerifier.create(app.bean(Sources.class).flux(1, source), 1)
                        .assertNext(first -> assertThat(first.remove(0)).isEqualTo(1))
                        .thenRequest(2)
                        .expectNext(List.of(2), List.of(3))
                        .verifyComplete();
            }
            assertThat(loads).hasValue(1);
        }
    }

    @Test
    void aFluxThatFailsHalfWayGivesOnlyItsFailure() {
        try (Site site = site(Tier.LOCAL)) {
            Flux<List<Integer>> half = Flux.just(List.of(1)).concatWith(Mono.error(new IOException()));

            StepVerifier.create(site.a.bean(Sources.class).flux(1, () -> half)).verifyError(IOException.class);
        }
    }

    @Test
    void aFluxThatPassesMaxMemoryIsPassedOnUncached() {
        try (Warnings warnings = new Warnings();
                Site site = site(Tier.LOCAL)) {
            Sources sources = site.a.bean(Sources.class);
            AtomicBoolean cancelled = new AtomicBoolean();
            Flux<List<Integer>> endless = Flux.range(0, Integer.MAX_VALUE)
                    .map(List::of)
                    .doOnNext(element -> loads.incrementAndGet())
                    .doOnCancel(() -> cancelled.set(true));

            assertThat(sources.flux(1, () -> endless).blockFirst()).containsExactly(0);
            assertThat(cancelled).isTrue();
            assertThat(loads).hasValueBetween(500, 5000);
            assertThat(sources.flux(2, () -> endless.take(5000)).count().block())
                    .isEqualTo(5000);
            assertThat(sources.flux(3, () -> endless.take(500)).count().block()).isEqualTo(500);
            assertThat(sources.flux(3, Flux::empty).count().block()).isEqualTo(500);
            assertThat(warnings.about("Sources.flux"))
                    .singleElement()
                    .asString()
                    .contains("102400 bytes", "max-memory");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "REDIS"})
    @UsesRedis
    void aLoadThatNeedsItsOwnKeyOnAnotherThreadRunsTheMethodDirectly(Tier tier) {
        try (Site site = site(tier)) {
            Sources sources = site.a.bean(Sources.class);

            Mono<String> outer = sources.mono(
                    1,
                    () -> sources.mono(1, this::counted)
                            .subscribeOn(Schedulers.parallel())
                            .map(inner -> "around " + inner));

            assertThat(outer.block(SOONER_THAN_THE_TIMEOUT)).isEqualTo("around load 1");
            assertThat(sources.mono(1, this::counted).block()).isEqualTo("around load 1");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "REDIS"})
    @UsesRedis
    void twoLoadsThatNeedEachOtherBothEnd(Tier tier) {
        try (Site site = site(tier)) {
            Sources sources = site.a.bean(Sources.class);
            List<CompletableFuture<String>> calls = new ArrayList<>();
            for (long id : List.of(1L, 2L)) {
                Mono<String> other = sources.mono(3 - id, () -> Mono.just("inner"));
                calls.add(sources.mono(
                                id,
                                () -> Mono.fromFuture(site.database.query(id)).then(other))
                        .toFuture());
            }

            List.of(site.database.load(1, 1), site.database.load(2, 1)).forEach(load -> load.complete("go"));

            calls.forEach(call ->
                    assertThat(call).succeedsWithin(SOONER_THAN_THE_TIMEOUT).isEqualTo("inner"));
        }
    }

    private static CompletableFuture<String> as(String user, Mono<String> call) {
        return call.contextWrite(Context.of("user", user)).toFuture();
    }
}
