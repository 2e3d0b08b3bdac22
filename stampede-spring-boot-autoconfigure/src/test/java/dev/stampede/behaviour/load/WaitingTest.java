package dev.stampede.behaviour.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.StampedeException;
import dev.stampede.StampedeTimeoutException;
import dev.stampede.testing.Calls;
import dev.stampede.testing.OneJvm;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedByInterruptException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WaitingTest extends OneJvm {

    static Stream<Throwable> failures() {
        return Stream.of(
                new IOException("down"),
                new AssertionError("broken"),
                new SocketTimeoutException("slow"),
                new ExecutionException(new InterruptedException("another thread")),
                new IllegalStateException(new ClosedByInterruptException()));
    }

    @ParameterizedTest
    @MethodSource("failures")
    void aFailureReachesAllWaitersUnwrappedAndIsNotKept(Throwable failure) {
        start("ttl=60s");
        Held load = row.holdNextLoad();
        List<CompletableFuture<Integer>> calls = new ArrayList<>(List.of(lead(load)));
        calls.addAll(waiters(50));

        load.fail(failure);

        calls.forEach(call -> assertThatThrownBy(call::join).cause().isSameAs(failure));
        assertThat(row.loads).hasValue(1);
        assertThat(item()).isEqualTo(10);
        assertThat(row.loads).hasValue(2);
        assertThat(app.calls("items", "miss")).isEqualTo(2);
        assertThat(app.calls("items", "joined")).isEqualTo(50);
    }

    @Test
    void oneWaiterTakesOverFromAnInterruptedLeader() {
        start("ttl=60s");
        Held load = row.holdNextLoad();
        CompletableFuture<Integer> leader = lead(load);
        List<CompletableFuture<Integer>> waiters = waiters(5);

        load.awaitThread().interrupt();

        assertThatThrownBy(leader::join).hasCauseInstanceOf(InterruptedException.class);
        assertThat(Calls.results(waiters)).containsOnly(10);
        assertThat(row.loads).hasValue(2);
    }

    @Test
    void anotherThreadsInterruptIsAFailureThatStaleIfErrorCovers() {
        start("ttl=60s stale-if-error=1h");
        item();
        advanceMillis(61_000);
        Held load = row.holdNextLoad();
        CompletableFuture<Integer> leader = lead(load);
        List<CompletableFuture<Integer>> waiters = waiters(200);
        row.value = 12;
        load.fail(new CompletionException(new InterruptedException()));

        assertThat(leader.join()).isEqualTo(10);
        assertThat(Calls.results(waiters)).containsOnly(10);
        assertThat(row.loads).hasValue(2);
    }

    @Test
    void anInterruptedWaiterLeavesWithItsFlagSetAndHarmsNobody() {
        start("ttl=60s");
        Held load = row.holdNextLoad();
        CompletableFuture<Integer> leader = lead(load);
        List<CompletableFuture<Integer>> others = waiters(2);

        Thread.currentThread().interrupt();
        assertThatThrownBy(this::item)
                .isInstanceOf(StampedeException.class)
                .hasCauseInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();

        load.resume();
        assertThat(leader.join()).isEqualTo(10);
        assertThat(Calls.results(others)).containsOnly(10);
        assertThat(row.loads).hasValue(1);
    }

    @Test
    void waitersLeaveAHungLoadAndTheNextCallerStartsAnother() {
        start("ttl=60s timeout=500ms");
        Held hung = row.holdNextLoad();
        CompletableFuture<Integer> leader = lead(hung);

        assertThatThrownBy(this::item)
                .isInstanceOf(StampedeTimeoutException.class)
                .hasMessageContaining("'items'");
        row.value = 12;
        assertThat(item()).isEqualTo(12);
        hung.resume();

        assertThat(leader.join()).isEqualTo(10);
        assertThat(item()).as("the late result does not replace a later load's").isEqualTo(12);
        assertThat(app.meters("items").timeouts()).isEqualTo(1);
    }

    @Test
    void aResultThatComesAfterTheTimeoutIsStillStored() {
        start("ttl=60s timeout=500ms");
        Held slow = row.holdNextLoad();
        CompletableFuture<Integer> first = lead(slow);
        assertThatThrownBy(this::item).isInstanceOf(StampedeTimeoutException.class);
        Held next = row.holdNextLoad();
        CompletableFuture<Integer> second = lead(next);

        slow.resume();
        first.join();

        assertThat(item()).isEqualTo(10);
        assertThat(row.loads).hasValue(2);
        next.resume();
        second.join();
    }

    @Test
    void unrelatedKeysDoNotWaitForEachOther() {
        start("ttl=60s");
        Held load = row.holdNextLoad();
        CompletableFuture<Integer> leader = lead(load);

        // Among these are keys with the same hash code and the same bin as the one in flight.
        LongStream.concat(LongStream.range(2, 200), LongStream.of(1L << 32))
                .forEach(id -> assertThat(item(id)).isEqualTo(10));

        assertThat(leader).isNotDone();
        load.resume();
    }

    @Test
    void withoutATtlOnlyTheRunningCallIsShared() {
        start("ttl=0s");
        Held load = row.holdNextLoad();
        CompletableFuture<Integer> leader = lead(load);
        List<CompletableFuture<Integer>> waiters = waiters(3);
        row.value = 12;
        load.resume();

        assertThat(leader.join()).isEqualTo(10);
        assertThat(Calls.results(waiters)).containsOnly(10);
        assertThat(item()).isEqualTo(12);
        assertThat(app.meters("items").entries()).isZero();
    }

    @Test
    void racingCallersLoadEachColdKeyOnce() {
        start("ttl=60s");
        int keys = 20_000;

        Calls.results(Calls.herd(
                4, thread -> LongStream.range(0, keys).map(this::item).sum()));

        assertThat(row.loads).hasValue(keys);
        assertThat(Stream.of("hit", "miss", "joined")
                        .mapToLong(result -> app.calls("items", result))
                        .sum())
                .isEqualTo(4L * keys);
    }
}
