package dev.stampede.behaviour.invalidation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.testing.Calls;
import dev.stampede.testing.OneJvm;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvictionRaceTest extends OneJvm {

    private void evict(boolean all) {
        if (all) {
            app.stampede().evictAll("items");
        } else {
            app.stampede().evict("items", 1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLoadThatBeganBeforeAnEvictionReachesNoLaterCall(boolean all) {
        start("ttl=60s");
        Held old = row.holdNextLoad();
        CompletableFuture<Integer> leader = lead(old);
        row.value = 12;

        evict(all);

        assertThat(item()).isEqualTo(12);
        old.resume();
        assertThat(leader.join()).isEqualTo(10);
        assertThat(item()).isEqualTo(12);
        assertThat(row.loads).hasValue(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theEndOfAnEvictedLoadLeavesItsSuccessorToBeJoined(boolean all) {
        start("ttl=60s");
        Held first = row.holdNextLoad();
        CompletableFuture<Integer> firstLeader = lead(first);
        row.value = 12;
        evict(all);
        Held second = row.holdNextLoad();
        CompletableFuture<Integer> secondLeader = lead(second);

        first.resume();
        firstLeader.join();
        List<CompletableFuture<Integer>> third = waiters(1);
        second.resume();

        assertThat(secondLeader.join()).isEqualTo(12);
        assertThat(Calls.results(third)).containsExactly(12);
        assertThat(row.loads).hasValue(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEvictionVoidsABackgroundRefreshAndTheStaleValue(boolean all) {
        start("ttl=5s stale-while-revalidate=60s");
        item();
        advanceMillis(6000);
        Held refresh = row.holdNextLoad();
        assertThat(item()).isEqualTo(10);
        refresh.awaitThread();
        row.value = 12;

        evict(all);

        assertThat(item()).isEqualTo(12);
        refresh.resume();
        app.awaitIdle();
        assertThat(item()).isEqualTo(12);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEvictedValueDoesNotStandInForAFailure(boolean all) {
        start("ttl=5s stale-if-error=60s");
        item();
        advanceMillis(6000);
        Held load = row.holdNextLoad();
        CompletableFuture<Integer> leader = lead(load);
        List<CompletableFuture<Integer>> waiters = waiters(1);

        evict(all);
        load.fail(new IOException());

        assertThatThrownBy(leader::join).hasCauseInstanceOf(IOException.class);
        assertThatThrownBy(waiters.get(0)::join).hasCauseInstanceOf(IOException.class);
    }
}
