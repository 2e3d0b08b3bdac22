package dev.stampede.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Freezes Redis, and starts a call for a new key every 100 ms for three seconds. */
final class Outage {

    private static final int CALLS = 30;
    private static final int EARLY_CALLS = 20;
    private static final int CAP_MILLIS = 4000;

    private record Call(double millis, boolean answered) {}

    private Outage() {}

    static List<Figure> measure(Library library) {
        RedisMethods methods = RedisMethods.on(library, 0);
        long loads = Database.loads();
        List<CompletableFuture<Call>> started = new ArrayList<>();
        Redis.server().pause();
        try {
            for (int i = 0; i < CALLS; i++) {
                started.add(CompletableFuture.supplyAsync(() -> call(methods), Crowd.THREADS)
                        .completeOnTimeout(new Call(CAP_MILLIS, false), CAP_MILLIS, TimeUnit.MILLISECONDS));
                Crowd.sleep(100);
            }
            List<Call> calls = started.stream().map(CompletableFuture::join).toList();
            long answered = calls.stream().filter(Call::answered).count();
            Case.expectBetween("Loads", answered, CALLS, Database.loads() - loads);
            return List.of(
                    Metric.FAILURES.of((double) (CALLS - answered)),
                    slowest(Metric.SLOWEST_EARLY, calls.subList(0, EARLY_CALLS)),
                    slowest(Metric.SLOWEST_LATE, calls.subList(EARLY_CALLS, CALLS)));
        } finally {
            Redis.server().resume();
        }
    }

    private static Call call(RedisMethods methods) {
        long id = Database.newIds(1);
        long start = System.nanoTime();
        boolean answered = true;
        try {
            methods.order(id).check(id);
        } catch (RuntimeException failed) {
            answered = false;
        }
        return new Call((System.nanoTime() - start) / 1e6, answered);
    }

    private static Figure slowest(Metric metric, List<Call> calls) {
        double millis = calls.stream().mapToDouble(Call::millis).max().orElseThrow();
        return new Figure(metric, millis, 0, millis >= CAP_MILLIS);
    }
}
