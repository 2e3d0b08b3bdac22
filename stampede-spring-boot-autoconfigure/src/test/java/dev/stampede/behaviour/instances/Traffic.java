package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Steady calls for ever new keys, which all instances want at about the same time. Closing throws what any call did. */
final class Traffic implements AutoCloseable {

    private static final int CALLERS_PER_INSTANCE = 4;
    private static final int CALLS_PER_KEY = 10;

    private final Database database;
    private final List<Instance> instances;
    private final AtomicLong calls = new AtomicLong();
    private final List<CompletableFuture<Void>> callers;
    private volatile boolean stopped;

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

    /** Stops, and checks that no call failed and that no key was loaded more than once for each instance. */
    @Override
    public void close() {
        stopped = true;
        callers.forEach(CompletableFuture::join);
        for (long key = 0; key < calls.get() / CALLS_PER_KEY; key++) {
            assertThat(database.loads("traffic " + key)).isBetween(1, instances.size());
        }
    }
}
