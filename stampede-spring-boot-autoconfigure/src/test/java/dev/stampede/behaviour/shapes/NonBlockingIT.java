package dev.stampede.behaviour.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.shapes.Site.Tier;
import dev.stampede.testing.App;
import dev.stampede.testing.UsesRedis;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Transports;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import reactor.blockhound.BlockHound;
import reactor.blockhound.BlockingOperationError;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Runs the scenarios of the asynchronous shapes from Reactor's non-blocking threads, while BlockHound watches those and
 * Lettuce's event loops. BlockHound cannot be uninstalled, so the build gives this class a JVM of its own.
 */
@UsesRedis
class NonBlockingIT {

    /** Recorded rather than thrown, since Stampede would take an error on an event loop for a failure of Redis. */
    private static final Queue<Throwable> BLOCKED = new ConcurrentLinkedQueue<>();

    static {
        BlockHound.install(builder -> builder.nonBlockingThreadPredicate(
                        others -> others.or(thread -> thread.getName().matches("(lettuce|stampede-redis)-.*")))
                .blockingMethodCallback(method -> BLOCKED.add(new BlockingOperationError(method))));
    }

    @Nested
    class Reads extends Scenarios {
        Reads() {
            super(JavaShapes.class, fromNonBlockingThreads(JavaShapes.WAYS));
        }
    }

    @Nested
    class Evictions extends EvictorScenarios {
        Evictions() {
            super(EvictorsTest.Writes.class, fromNonBlockingThreads(EvictorsTest.WAYS));
        }
    }

    @AfterEach
    void nothingHasBlocked() {
        List<Throwable> blocked = List.copyOf(BLOCKED);
        BLOCKED.clear();
        assertThat(blocked).isEmpty();
    }

    @Test
    void theGuardCatchesAWaitOnEitherKindOfThread() {
        try (Site site = new Site(Tier.REDIS, App.with())) {
            var handle =
                    site.a.stampede().handle("names", Long.class, String.class).build();
            Executor lettuce = site.a
                    .bean(ClientResources.class)
                    .eventLoopGroupProvider()
                    .allocate(Transports.eventLoopGroupClass());
            long id = 0;
            for (Executor threads : List.<Executor>of(Schedulers.parallel()::schedule, lettuce)) {
                long key = ++id;
                CompletableFuture<String> leader = handle.getAsync(key, site.database::query);

                CompletableFuture<String> blockingWaiter =
                        CompletableFuture.supplyAsync(() -> handle.get(key, site.database::read), threads);

                App.eventually(() -> assertThat(BLOCKED)
                        .anySatisfy(error -> assertThat(error).hasStackTraceContaining("Handle.get(")));
                site.database.load(key, 1).complete("lamp");
                assertThat(List.of(leader.join(), blockingWaiter.join())).containsOnly("lamp");
                BLOCKED.clear();
            }
        }
    }

    /** Makes each call, and cancels it, on one of Reactor's parallel threads. */
    @SuppressWarnings("FutureReturnValueIgnored") // The inner future is returned.
    private static List<Way> fromNonBlockingThreads(List<Way> ways) {
        Executor parallel = Schedulers.parallel()::schedule;
        return ways.stream()
                .filter(way -> !way.blocks())
                .map(way -> new Way(way.name(), false, (app, id) -> {
                    CompletableFuture<String> call = CompletableFuture.supplyAsync(() -> way.call(app, id), parallel)
                            .join();
                    return JavaShapes.onCancel(
                            Mono.fromFuture(call, true).toFuture(),
                            () -> CompletableFuture.runAsync(() -> call.cancel(true), parallel)
                                    .join());
                }))
                .toList();
    }
}
