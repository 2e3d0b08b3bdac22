package com.example.shop;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;

final class Herd {

    private Herd() {}

    /** Makes calls, each on a thread of its own, and lets no load end until all of them wait. */
    static <T> List<T> call(int callers, ThreadFactory factory, IntFunction<T> call) throws Exception {
        ProductRepository.gate = new CompletableFuture<>();
        List<FutureTask<T>> calls = new ArrayList<>();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < callers; i++) {
            int caller = i;
            calls.add(new FutureTask<>(() -> call.apply(caller)));
            threads.add(factory.newThread(calls.get(i)));
        }
        threads.forEach(Thread::start);
        Check.eventually(
                "callers that do not wait",
                0L,
                () -> threads.stream()
                        .filter(thread ->
                                thread.isAlive() && !thread.getState().name().endsWith("WAITING"))
                        .count());
        ProductRepository.gate.complete(null);
        List<T> results = new ArrayList<>();
        for (FutureTask<T> each : calls) {
            results.add(each.get(1, TimeUnit.MINUTES));
        }
        return results;
    }
}
