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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What every asynchronous evictor promises. */
public abstract class EvictorScenarios extends ShapeFixture {

    static class Versions {
        private static final AtomicLong LOADS = new AtomicLong();

        @Coalesced(name = "versions", ttl = "60s")
        public long of(long id) {
            return LOADS.incrementAndGet();
        }
    }

    /** Takes a bean whose methods query the {@link Database} and evict an id of "versions", and the ways to call it. */
    protected EvictorScenarios(Class<?> bean, List<Way> ways) {
        super(bean, ways);
    }

    @Override
    List<Site> startSites() {
        return Stream.of(Tier.LOCAL, Tier.REDIS)
                .map(tier -> new Site(tier, App.with(Versions.class, bean)))
                .toList();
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
