package dev.stampede.simulation;

import static dev.stampede.simulation.VirtualTime.MILLISECOND;
import static dev.stampede.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.core.store.Policy;
import dev.stampede.simulation.Node.Method;
import dev.stampede.simulation.Node.Result;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A refresh that accepts an ordinary call's running load, which random histories seldom reach. */
class JoinedRefreshTest {

    /** This seed gives calm weather and slow queries. */
    private final History history = new History(2970, false, Policy.Verification.NONE);

    @ParameterizedTest(name = "on the instance that loads: {0}")
    @ValueSource(booleans = {false, true})
    void otherInstancesFetchTheResult(boolean sameInstance) {
        Node reader = new Node(0, history);
        Node loader = new Node(1, history);
        Node refresher = sameInstance ? loader : new Node(2, history);
        history.time.runFor(SECOND);
        assertThat(await(call(reader, false)).versions()).containsEntry(0, 0);
        history.server.dropKeys();
        history.versions[0]++;
        CompletableFuture<Result> running = call(loader, false);
        history.time.runFor(10 * MILLISECOND);

        Result refreshed = await(call(refresher, true));

        assertThat(running).isCompletedWithValue(refreshed);
        assertThat(refreshed.versions()).containsEntry(0, 1);
        assertThat(await(call(reader, false))).isEqualTo(refreshed);
    }

    @Test
    void theyAreToldOnlyOnceTheResultIsThereToFetch() {
        Node reader = new Node(0, history);
        Node loader = new Node(1, history);
        history.time.runFor(SECOND);
        await(call(reader, false));
        history.server.dropKeys();
        CompletableFuture<Boolean> store = new CompletableFuture<>();
        loader.tier.storesLeave = store;
        CompletableFuture<Result> running = call(loader, false);
        history.time.runFor(10 * MILLISECOND);
        CompletableFuture<Result> refresh = call(loader, true);

        Result loaded = await(running);

        assertThat(refresh).isNotDone();
        assertThat(await(call(reader, false))).isNotEqualTo(loaded);
        store.complete(true);
        assertThat(await(refresh)).isEqualTo(loaded);
        assertThat(await(call(reader, false))).isEqualTo(loaded);
    }

    private static CompletableFuture<Result> call(Node node, boolean reloads) {
        return node.call(Method.PRODUCT, 0, null, reloads);
    }

    private Result await(CompletableFuture<Result> call) {
        history.time.runFor(2 * Node.LONGEST_QUERY);
        assertThat(call).isDone();
        return call.join();
    }
}
