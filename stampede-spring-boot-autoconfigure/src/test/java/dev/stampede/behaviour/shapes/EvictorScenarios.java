package dev.stampede.behaviour.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.behaviour.shapes.Site.Tier;
import dev.stampede.testing.App;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What every asynchronous evictor promises. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class EvictorScenarios {

    static class Versions {
        private static final AtomicLong LOADS = new AtomicLong();

        @Coalesced(name = "versions", ttl = "60s")
        public long of(long id) {
            return LOADS.incrementAndGet();
        }
    }

    private final Class<?> bean;
    private final List<Way> ways;
    private List<Site> sites;
    private long id;

    /** Takes a bean whose methods query the {@link Database} and evict an id of "versions", and the ways to call it. */
    protected EvictorScenarios(Class<?> bean, List<Way> ways) {
        this.bean = bean;
        this.ways = ways;
    }

    @BeforeAll
    void start() {
        sites = Stream.of(Tier.LOCAL, Tier.REDIS)
                .map(tier -> new Site(tier, App.with(Versions.class, bean)))
                .toList();
    }

    @BeforeEach
    void takeANewId() {
        id++;
    }

    @AfterAll
    void stop() {
        sites.forEach(Site::close);
    }

    Stream<Arguments> everywhere() {
        return Site.pair(ways, sites);
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("everywhere")
    void evictsOnceTheWriteHasEndedAndBeforeItsCallerLearnsOfThat(Way way, Site site) {
        long before = version(site.a);
        CompletableFuture<String> write = way.call(site.a, id);
        CompletableFuture<Long> seenByTheCaller = write.thenApply(saved -> version(site.a));
        CompletableFuture<String> query = site.database.load(id, 1);
        assertThat(version(site.a)).as("during the write").isEqualTo(before);
        assertThat(version(site.b)).as("during the write").isEqualTo(before);

        query.complete("saved");

        assertThat(seenByTheCaller.join()).isGreaterThan(before);
        assertThat(write).isCompletedWithValue("saved");
        App.eventually(() -> assertThat(version(site.b)).isGreaterThan(before));
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("everywhere")
    void evictsAfterAFailureAndPassesItOn(Way way, Site site) {
        long before = version(site.a);
        CompletableFuture<String> write = way.call(site.a, id);
        CompletableFuture<Long> seenByTheCaller = write.handle((saved, failure) -> version(site.a));

        site.database.load(id, 1).completeExceptionally(new IOException());

        assertThat(seenByTheCaller.join()).isGreaterThan(before);
        assertThat(write.handle((saved, failure) -> failure).join()).isExactlyInstanceOf(IOException.class);
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("everywhere")
    void evictsThoughItsCallerHasCancelled(Way way, Site site) {
        long before = version(site.a);
        CompletableFuture<String> write = way.call(site.a, id);
        CompletableFuture<String> query = site.database.load(id, 1);

        write.cancel(true);
        if (List.of("CompletableFuture", "CompletionStage").contains(way.name())) {
            assertThat(version(site.a)).as("while the write carries on").isEqualTo(before);
            assertThat(query.complete("saved")).isTrue();
        } else {
            App.eventually(() -> assertThat(query).isCancelled());
        }

        App.eventually(() -> assertThat(version(site.a)).isGreaterThan(before));
    }

    private long version(App app) {
        return app.bean(Versions.class).of(id);
    }
}
