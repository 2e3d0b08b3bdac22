package dev.stampede.behaviour.history;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.behaviour.history.History.Eviction;
import dev.stampede.behaviour.history.History.Load;
import dev.stampede.behaviour.history.History.Span;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Shows with histories made by hand that the {@link LoadChecker} can fail. Times are in milliseconds. */
class LoadCheckerTest {

    private static final long ID = 7;
    private static final int A = 0;
    private static final int B = 1;

    private final History history = new History();

    LoadCheckerTest() {
        history.pings.add(span(0, 1));
        history.longestTurn.set(MILLISECONDS.toNanos(1));
    }

    @Test
    void rejectsASecondLoadOfAnEntryThatNothingEvicted() {
        load(A, 1000);
        load(A, 2000);
        assertRejected();
    }

    @Test
    void rejectsTwoInstancesThatLoadAtOnceWhileRedisWorks() {
        load(A, 1000);
        load(B, 1005);
        assertRejected();
    }

    @Test
    void rejectsTwoLoadsForOneEviction() {
        load(A, 1000);
        evict(ID, 2000);
        load(A, 3000);
        assertAccepted();
        load(B, 4000);
        assertRejected();
    }

    @Test
    void rejectsALoadAfterTheEvictionOfAnotherKey() {
        load(A, 1000);
        evict(ID + 1, 2000);
        load(A, 3000);
        assertRejected();
    }

    @Test
    void rejectsALoadForAnOutageThatWasLongOverOrOnlyHinderedSharing() {
        history.losses.add(span(0, 100));
        history.troubles.add(span(1500, 1600));
        load(A, 1000);
        load(A, 2000);
        assertRejected();
    }

    @Test
    void acceptsOneLoadForEachCause() {
        load(A, 1000, true);
        load(A, 2000);
        evict(ID, 3000);
        load(B, 4000);
        history.losses.add(span(5000, 5100));
        load(B, 6000);
        history.troubles.add(span(7000, 8500));
        load(A, 8000);
        load(A, 8000 + 120_000);
        assertAccepted();
    }

    private void load(int instance, long start) {
        load(instance, start, false);
    }

    private void load(int instance, long start, boolean failed) {
        int number = history.loads.size();
        Span time = span(start, start + 10);
        history.loads.put(
                number,
                new Load(number, instance, Reader.LASTING, Map.of(ID, 1L), time.start(), time.end(), failed, 0));
    }

    private void evict(long id, long start) {
        Span time = span(start, start + 1);
        history.evictions.add(new Eviction(A, id, 1, time.start(), time.end(), 0));
    }

    private static Span span(long start, long end) {
        return new Span(MILLISECONDS.toNanos(start), MILLISECONDS.toNanos(end));
    }

    private void assertRejected() {
        assertThatThrownBy(() -> new LoadChecker(history).check(Reader.LASTING, ID))
                .hasMessageStartingWith("A load that nothing called for");
    }

    private void assertAccepted() {
        assertThatCode(() -> new LoadChecker(history).check(Reader.LASTING, ID)).doesNotThrowAnyException();
    }
}
