package dev.stampede.behaviour.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** How many loads run at once, when a key is evicted again and again and when limited methods call each other. */
class BoundedLoadsTest {

    /** Holds each load until the test ends it, and counts how many are running. */
    static class Origin {
        final BlockingQueue<CompletableFuture<Void>> held = new LinkedBlockingQueue<>();
        final AtomicInteger version = new AtomicInteger();
        final AtomicInteger loads = new AtomicInteger();
        final AtomicInteger running = new AtomicInteger();
        final AtomicInteger most = new AtomicInteger();

        CompletableFuture<Integer> load() {
            loads.incrementAndGet();
            most.accumulateAndGet(running.incrementAndGet(), Math::max);
            int read = version.get();
            CompletableFuture<Void> end = new CompletableFuture<>();
            held.add(end);
            return end.thenApply(ended -> {
                running.decrementAndGet();
                return read;
            });
        }

        /** Ends loads as they come, until all the calls are over. */
        void serve(List<? extends CompletableFuture<?>> calls) {
            App.eventually(() -> {
                for (CompletableFuture<Void> end; (end = held.poll()) != null; ) {
                    end.complete(null);
                }
                assertThat(calls).allMatch(CompletableFuture::isDone);
            });
        }
    }

    static class Parts {
        private final Origin origin;

        Parts(Origin origin) {
            this.origin = origin;
        }

        @Coalesced(name = "parts", key = "#id", ttl = "1h", timeout = "60s")
        public CompletableFuture<Integer> part(long id) {
            return origin.load();
        }
    }

    static class Pages {
        @Coalesced(name = "pages", key = "#id", ttl = "1h", timeout = "60s")
        public CompletableFuture<Integer> page(long id, Supplier<CompletableFuture<Integer>> body) {
            return body.get();
        }

        @Coalesced(name = "parts", key = "#id", ttl = "1h", timeout = "60s")
        public CompletableFuture<Integer> bundle(long id, Supplier<CompletableFuture<Integer>> body) {
            return body.get();
        }
    }

    private final Origin origin = new Origin();

    @AutoClose
    private App app;

    private Parts parts;
    private Pages pages;

    private void start(String... properties) {
        app = App.with(Parts.class, Pages.class)
                .bean("origin", origin)
                .properties(properties)
                .start();
        parts = app.bean(Parts.class);
        pages = app.bean(Pages.class);
    }

    private CompletableFuture<Integer> writeAndRead() {
        origin.version.incrementAndGet();
        app.stampede().evict("parts", 1L);
        return parts.part(1);
    }

    @Test
    void aKeyThatIsEvictedAgainAndAgainLoadsTwiceAtOnceAtMost() {
        start();
        List<CompletableFuture<Integer>> calls =
                IntStream.range(0, 200).mapToObj(n -> writeAndRead()).toList();
        origin.serve(calls);

        assertThat(origin.most).hasValue(2);
        assertThat(origin.loads).hasValue(3);
        for (int n = 0; n < calls.size(); n++) {
            assertThat(calls.get(n).join()).as("call %d sees its write", n).isGreaterThan(n);
        }
    }

    @Test
    void aSlowLoadStillCountsAfterALaterOneHasEnded() {
        start();
        CompletableFuture<Integer> slow = writeAndRead();
        CompletableFuture<Void> endOfSlow = origin.held.remove();
        origin.serve(List.of(writeAndRead()));

        List<CompletableFuture<Integer>> later = List.of(writeAndRead(), writeAndRead(), writeAndRead());
        origin.serve(later);
        endOfSlow.complete(null);

        assertThat(slow.join()).isEqualTo(1);
        assertThat(origin.most).hasValue(2);
    }

    @Test
    void loadsThatHangKeepNoLaterOneWaiting() {
        start("stampede.caches.parts.timeout=200ms");
        List<CompletableFuture<Integer>> calls = List.of(writeAndRead(), writeAndRead(), writeAndRead());

        App.eventually(() -> assertThat(origin.running).hasValue(3));
        origin.serve(calls);
        assertThat(Calls.results(calls)).containsExactly(1, 2, 3);
    }

    @Test
    void theLimitHoldsForCallsFromAnotherCoalescedMethod() {
        start("stampede.caches.parts.max-concurrent-loads=50");
        List<CompletableFuture<Integer>> calls = LongStream.range(0, 3000)
                .mapToObj(id -> pages.page(id, () -> parts.part(id)))
                .toList();
        origin.serve(calls);

        assertThat(Calls.results(calls)).containsOnly(0);
        assertThat(origin.most).hasValue(50);
    }

    @Test
    void aLoadLendsItsPermitToOneCallOfItsOwnNameAtATime() {
        start("stampede.caches.parts.max-concurrent-loads=3");
        List<CompletableFuture<Integer>> calls = LongStream.range(0, 10)
                .mapToObj(bundle -> pages.bundle(-1 - bundle, () -> fiftyParts(25 * bundle)))
                .toList();
        origin.serve(calls);

        assertThat(Calls.results(calls)).containsOnly(0);
        assertThat(origin.most.get()).isLessThanOrEqualTo(3);
        assertThat(origin.loads).as("each of the overlapping parts loads once").hasValue(275);
    }

    private CompletableFuture<Integer> fiftyParts(long first) {
        return LongStream.range(first, first + 50)
                .mapToObj(parts::part)
                .reduce((one, other) -> one.thenCombine(other, Integer::sum))
                .orElseThrow();
    }

    @Test
    void aLoadThatJoinsAQueuedFlightLendsItItsPermit() {
        start("stampede.caches.parts.max-concurrent-loads=1");
        CompletableFuture<Integer> queued = new CompletableFuture<>();
        CompletableFuture<Integer> bundle = pages.bundle(-1, () -> {
            var unused =
                    Calls.async(() -> parts.part(1).thenAccept(queued::complete).join());
            app.awaitWaiters("parts", 1);
            return parts.part(1);
        });
        origin.serve(List.of(bundle, queued));

        assertThat(Calls.results(List.of(bundle, queued))).containsOnly(0);
        assertThat(origin.loads).hasValue(1);
    }

    @Test
    void twoLimitedNamesThatCallEachOtherDoNotDeadlock() {
        start("stampede.defaults.max-concurrent-loads=1");
        Phaser bothHavePermits = new Phaser(2);
        CompletableFuture<Integer> page = Calls.async(() -> pages.page(1, () -> {
                    bothHavePermits.arriveAndAwaitAdvance();
                    return parts.part(1);
                })
                .join());
        CompletableFuture<Integer> bundle = Calls.async(() -> pages.bundle(-1, () -> {
                    bothHavePermits.arriveAndAwaitAdvance();
                    return pages.page(2, () -> CompletableFuture.completedFuture(0));
                })
                .join());
        origin.serve(List.of(page, bundle));

        assertThat(Calls.results(List.of(page, bundle))).containsOnly(0);
    }
}
