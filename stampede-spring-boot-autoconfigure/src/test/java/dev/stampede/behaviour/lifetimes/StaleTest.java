package dev.stampede.behaviour.lifetimes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.OneJvm;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StaleTest extends OneJvm {

    static class Picky {
        private final Row row;

        Picky(Row row) {
            this.row = row;
        }

        @Coalesced(ttl = "5s", staleIfError = "10s", staleOn = IOException.class)
        public Integer item() throws Throwable {
            return row.read();
        }
    }

    @Test
    void aStaleValueIsServedAtOnceWhileOneRefreshRunsInTheBackground() {
        start("ttl=5s stale-while-revalidate=10s");
        item();
        row.value = 12;
        advanceMillis(5000);
        Held refresh = row.holdNextLoad();

        assertThat(Calls.results(Calls.herd(50, number -> item()))).containsOnly(10);
        assertThat(refresh.awaitThread().getName()).startsWith("stampede-worker-");
        refresh.resume();
        app.awaitIdle();

        assertThat(item()).isEqualTo(12);
        assertThat(row.loads).hasValue(2);
        assertThat(app.calls("items", "stale")).isEqualTo(50);
        assertThat(app.calls("items", "miss")).isEqualTo(1);
    }

    @Test
    void pastTheWindowCallersJoinTheRefresh() {
        start("ttl=5s stale-while-revalidate=10s");
        item();
        row.value = 12;
        advanceMillis(14_999);
        Held refresh = row.holdNextLoad();
        assertThat(item()).isEqualTo(10);
        refresh.awaitThread();

        advanceMillis(1);
        List<CompletableFuture<Integer>> waiters = waiters(2);
        refresh.resume();

        assertThat(Calls.results(waiters)).containsOnly(12);
        assertThat(row.loads).hasValue(2);
    }

    @Test
    void withoutBackgroundRefreshOneCallerRefreshesOnItsOwnThread() {
        start("ttl=5s stale-while-revalidate=10s background-refresh=false");
        item();
        row.value = 12;
        advanceMillis(6000);
        Held refresh = row.holdNextLoad();
        CompletableFuture<Integer> refresher = lead(refresh);

        assertThat(item()).isEqualTo(10);
        assertThat(refresh.awaitThread().getName()).doesNotStartWith("stampede");
        refresh.resume();
        assertThat(refresher.join()).isEqualTo(12);
    }

    @Test
    void whenAllRefreshesAreTakenTheStaleValueIsServedAndALaterCallTriesAgain() {
        start("ttl=5s stale-while-revalidate=10s");
        LongStream.rangeClosed(0, 32).forEach(this::item);
        row.value = 12;
        advanceMillis(6000);
        List<Held> refreshes =
                IntStream.range(0, 32).mapToObj(i -> row.holdNextLoad()).toList();
        LongStream.range(0, 32).forEach(this::item);
        refreshes.forEach(Held::awaitThread);

        assertThat(item(32)).isEqualTo(10);
        assertThat(app.meters("items").flights()).isEqualTo(32);

        refreshes.forEach(Held::resume);
        App.eventually(() -> assertThat(item(32)).isEqualTo(12));
        assertThat(row.loads).hasValue(66);
    }

    @Test
    void failedBackgroundRefreshesBackOffAndMoveNoDeadline() {
        start("ttl=5s stale-while-revalidate=10s");
        item();
        row.failure = new IOException();
        advanceMillis(5000);

        for (int call = 0; call < 100; call++) {
            assertThat(item()).isEqualTo(10);
            app.awaitIdle();
            advanceMillis(100);
        }

        assertThat(row.loads).hasValue(1 + 6);
        assertThatThrownBy(this::item).isInstanceOf(IOException.class);
    }

    @Test
    void shutdownWaitsForARunningRefresh() {
        start("ttl=5s stale-while-revalidate=10s");
        item();
        row.value = 12;
        advanceMillis(6000);
        Held refresh = row.holdNextLoad();
        item();
        Thread worker = refresh.awaitThread();
        Thread closer = new Thread(app.context()::close);
        closer.start();
        App.eventually(() -> assertThat(closer.getState()).isEqualTo(Thread.State.TIMED_WAITING));

        refresh.resume();

        App.eventually(() -> assertThat(closer.isAlive() || worker.isAlive()).isFalse());
        assertThat(item()).as("the refresh was not interrupted").isEqualTo(12);
        assertThat(row.loads).hasValue(2);
    }

    @Test
    void theOldValueStandsInUntilTheEndOfItsWindowWhileRetriesAreSpacedOut() {
        start("ttl=5s stale-if-error=10s");
        item();
        row.failure = new IOException();

        for (int call = 0; call < 1500; call++) {
            assertThat(item()).isEqualTo(10);
            advanceMillis(10);
        }

        assertThat(row.loads).hasValue(1 + 6);
        assertThat(app.calls("items", "stale")).isEqualTo(1000);
        assertThatThrownBy(this::item).isInstanceOf(IOException.class);
    }

    @Test
    void aMinuteOfFailuresUnderAThousandCallsASecondCostsADozenAttempts() {
        start("ttl=5s stale-if-error=5m");
        item();
        advanceMillis(5000);
        row.failure = new IOException();

        for (int call = 0; call < 60_000; call++) {
            assertThat(item()).isEqualTo(10);
            advanceMillis(1);
        }
        assertThat(row.loads).hasValue(1 + 11);

        row.failure = null;
        row.value = 12;
        advanceMillis(10_000);
        assertThat(item()).isEqualTo(12);
    }

    @Test
    void waitersGetTheOldValueTooAndNobodyWaitsForTheRetry() {
        start("ttl=5s stale-if-error=10s");
        item();
        advanceMillis(6000);
        Held first = row.holdNextLoad();
        CompletableFuture<Integer> leader = lead(first);
        List<CompletableFuture<Integer>> waiters = waiters(3);
        first.fail(new IOException());
        assertThat(leader.join()).isEqualTo(10);
        assertThat(Calls.results(waiters)).containsOnly(10);

        advanceMillis(1000);
        row.value = 12;
        Held retry = row.holdNextLoad();
        CompletableFuture<Integer> retrying = lead(retry);
        assertThat(item()).isEqualTo(10);
        retry.resume();
        assertThat(retrying.join()).isEqualTo(12);
    }

    @Test
    void theOldValueStandsInWhenAWaitTimesOut() {
        start("ttl=5s stale-if-error=10s timeout=500ms");
        item();
        advanceMillis(6000);
        Held hung = row.holdNextLoad();
        CompletableFuture<Integer> leader = lead(hung);

        assertThat(item()).isEqualTo(10);

        assertThat(app.meters("items").timeouts()).isEqualTo(1);
        assertThat(app.calls("items", "stale")).isEqualTo(1);
        hung.resume();
        leader.join();
    }

    @Test
    void onlyTheFailuresInStaleOnAreCovered() throws Throwable {
        start("ttl=5s stale-if-error=10s", Picky.class);
        Picky picky = app.bean(Picky.class);
        picky.item();
        item();
        advanceMillis(6000);

        row.failure = new AssertionError();
        assertThatThrownBy(this::item).isInstanceOf(AssertionError.class);
        row.failure = new IllegalStateException();
        assertThatThrownBy(picky::item).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(picky::item).isInstanceOf(IllegalStateException.class);
        row.failure = new SocketTimeoutException();
        assertThat(picky.item()).isEqualTo(10);
    }

    @Test
    void aCancelledDependencyIsAFailureThatTheOldValueCovers() {
        start("ttl=5s stale-if-error=10s");
        item();
        advanceMillis(6000);
        Held load = row.holdNextLoad();
        CompletableFuture<Integer> leader = lead(load);
        List<CompletableFuture<Integer>> waiters = waiters(20);

        load.fail(new CancellationException());

        assertThat(leader.join()).isEqualTo(10);
        assertThat(Calls.results(waiters)).containsOnly(10);
        assertThat(row.loads).hasValue(2);
    }

    @Test
    void aRefreshWhoseResultIsNotStoredStillEndsTheOldValue() {
        start("ttl=5s empty-ttl=0s stale-while-revalidate=1h");
        item();
        row.value = null;
        advanceMillis(6000);

        assertThat(item()).isEqualTo(10);
        app.awaitIdle();

        assertThat(item()).isNull();
    }

    static class Others {
        private final AtomicInteger loads = new AtomicInteger();

        @Coalesced(ttl = "5s", staleWhileRevalidate = "10s")
        public int next() {
            return loads.incrementAndGet();
        }
    }

    @Test
    void oneNamesHungRefreshesDoNotStopAnothers() {
        start("ttl=5s stale-while-revalidate=10s", Others.class);
        Others others = app.bean(Others.class);
        others.next();
        LongStream.range(0, 200).forEach(this::item);
        advanceMillis(6000);
        List<Held> hung =
                IntStream.range(0, 200).mapToObj(i -> row.holdNextLoad()).toList();
        LongStream.range(0, 200).forEach(this::item);

        App.eventually(() -> assertThat(others.next()).isEqualTo(2));

        hung.forEach(Held::resume);
    }
}
