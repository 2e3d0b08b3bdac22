package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** Steady calls for ever new keys, which all instances want at about the same time. Closing throws what any call did. */
final class Traffic implements AutoCloseable {

    private static final int CALLERS_PER_INSTANCE = 4;
    private static final int CALLS_PER_KEY = 10;

    private final Database database;
    private final List<Instance> instances;
    private final AtomicLong calls = new AtomicLong();
    private final List<CompletableFuture<Void>> callers;
    private volatile boolean stopped;
    private boolean logWasLost;

    Traffic(Database database, Instance... instances) {
        this.database = database;
        this.instances = List.of(instances);
        callers = Calls.herd(instances.length * CALLERS_PER_INSTANCE, caller -> {
            while (!stopped) {
                String id = "traffic " + calls.getAndIncrement() / CALLS_PER_KEY;
                assertThat(instances[caller % instances.length].price(id)).isEqualTo(10);
                LockSupport.parkNanos(5_000_000);
            }
            return null;
        });
        awaitCalls();
    }

    /** Waits until some more keys have been served. */
    void awaitCalls() {
        long goal = calls.get() + 10 * CALLS_PER_KEY;
        App.eventually(() -> assertThat(calls).hasValueGreaterThan(goal));
    }

    /** Notes that Redis has lost its eviction log, which makes each instance load the keys that it is using again. */
    void allowForLostLog() {
        logWasLost = true;
    }

    /** Stops, and checks that no call failed and that no key was loaded more than once for each instance. */
    @Override
    public void close() {
        stopped = true;
        callers.forEach(CompletableFuture::join);
        List<Integer> loads = LongStream.range(0, calls.get() / CALLS_PER_KEY)
                .mapToObj(key -> database.loads("traffic " + key))
                .toList();
        assertThat(loads).allSatisfy(ofKey -> assertThat(ofKey).isBetween(1, 2 * instances.size()));
        assertThat(loads)
                .filteredOn(ofKey -> ofKey > instances.size())
                .hasSizeLessThanOrEqualTo(logWasLost ? instances.size() * CALLERS_PER_INSTANCE : 0);
    }
}
