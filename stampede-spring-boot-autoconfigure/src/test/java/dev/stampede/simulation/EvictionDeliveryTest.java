package dev.stampede.simulation;

import static dev.stampede.simulation.VirtualTime.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.invalidation.Stamp;
import dev.stampede.core.remote.RemoteEvictions;
import dev.stampede.testing.InMemoryServer;
import dev.stampede.testing.InMemoryTier;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Coincidences of faults that random histories seldom reach. */
class EvictionDeliveryTest {

    private static final Eviction EARLIER = Eviction.ofKey("products", "earlier");
    private static final Eviction EVICTION = Eviction.ofKey("products", "later");

    private final VirtualTime time = new VirtualTime(new Random(1));
    private final InMemoryServer server = new InMemoryServer(time, 100);
    private final Instance a = new Instance();
    private final Instance b = new Instance();

    @Test
    void aMessageAfterALostOneCountsEvenIfTheLogCannotBeRead() {
        b.hearsMessages = false;
        a.evict(EARLIER);
        b.hearsMessages = true;
        b.requestsLeft = 0;

        a.evict(EVICTION);

        assertThat(b.knows(EVICTION)).isTrue();
    }

    @Test
    void anEvictionSurvivesARollbackThatComesBeforeAnyInstanceHasReadIt() {
        a.hearsMessages = false;
        b.hearsMessages = false;
        b.evict(EARLIER);
        InMemoryServer.Backup backup = server.backUp();
        // The server answers the deletion and the append, and fails before A has read the record that it lacks.
        a.requestsLeft = 2;
        a.evict(EVICTION);

        a.requestsLeft = Integer.MAX_VALUE;
        server.restore(backup);
        time.runFor(2000 * MILLISECOND);

        assertThat(b.knows(EVICTION)).isTrue();
    }

    @Test
    void whatFollowsALateJoinToAnEmptyLogHasItsOwnTimeAndPosition() {
        EvictionLog log = new EvictionLog(100, time, time, () -> {});
        long beforeJoin = time.nanoTime();
        time.runFor(MILLISECOND);
        log.followFrom(7);
        time.runFor(MILLISECOND);

        assertThat(log.stampAt(beforeJoin)).isEqualTo(Stamp.UNKNOWN);
        assertThat(log.stampAt(time.nanoTime()).remote()).isEqualTo(7);

        log.record(EVICTION.dependency(), 8, true);
        assertThat(log.lastEvictionTime(Dependencies.of(EVICTION.dependency()))).hasValue(time.nanoTime());
    }

    @Test
    void repeatsOfAnEvictionThatIsUnderWayGoAsOneWhenItsReplyComes() {
        a.replies = new CompletableFuture<>();
        for (int i = 0; i < 50; i++) {
            long before = a.log.position();
            a.evictions.evictInBackground(List.of(EVICTION));
            assertThat(a.log.evictedAfter(before, EVICTION.dependency())).isTrue();
        }
        long heard = b.log.position();

        a.replies.complete(true);
        time.runFor(5 * MILLISECOND);

        assertThat(b.log.position()).isEqualTo(heard + 1);
        assertThat(b.log.evictedAfter(heard, EVICTION.dependency())).isTrue();
    }

    @Test
    void aReplyThatNeverComesHoldsUpLaterEvictionsOnlyBriefly() {
        a.replies = new CompletableFuture<>();
        a.evictions.evictInBackground(List.of(EARLIER));
        a.evictions.evictInBackground(List.of(EVICTION));

        time.runFor(100 * MILLISECOND);

        assertThat(b.knows(EVICTION)).isTrue();
    }

    @Test
    void aStopSendsTheEvictionsThatAreQueued() {
        a.replies = new CompletableFuture<>();
        a.evictions.evictInBackground(List.of(EARLIER));
        a.evictions.evictInBackground(List.of(EVICTION));

        a.evictions.stop();

        assertThat(b.knows(EVICTION)).isTrue();
    }

    /** An instance whose requests are answered at once, for as long as the test allows. */
    private final class Instance implements InMemoryTier.Network {

        final EvictionLog log = new EvictionLog(100, time, time, () -> {});
        final RemoteEvictions evictions = new RemoteEvictions(
                new InMemoryTier(server, this, time, Duration.ofSeconds(1)), log, time, time, List::of, () -> 0);
        boolean hearsMessages = true;
        int requestsLeft = Integer.MAX_VALUE;
        CompletableFuture<Boolean> replies = CompletableFuture.completedFuture(true);

        Instance() {
            evictions.start();
            time.runFor(MILLISECOND);
        }

        void evict(Eviction eviction) {
            evictions.evict(List.of(eviction)).join();
        }

        boolean knows(Eviction eviction) {
            return log.evictedAfter(0, eviction.dependency());
        }

        @Override
        public <T> CompletableFuture<T> request(Supplier<T> onServer, Supplier<T> onFailure) {
            T reply = requestsLeft-- > 0 ? onServer.get() : onFailure.get();
            return replies.thenApply(released -> reply);
        }

        @Override
        public void deliver(Runnable message) {
            if (hearsMessages) {
                message.run();
            }
        }

        @Override
        public void reconnect(Runnable connected) {
            connected.run();
        }
    }
}
