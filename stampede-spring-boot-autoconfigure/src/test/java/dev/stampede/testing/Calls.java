package dev.stampede.testing;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Makes calls on threads of their own. A future holds what its call threw, and fails if the call takes a minute. */
public final class Calls {

    private Calls() {}

    public static <T> CompletableFuture<T> async(Callable<T> call) {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        Thread thread = new Thread(() -> {
            try {
                outcome.complete(call.call());
            } catch (Throwable failure) {
                outcome.completeExceptionally(failure);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return outcome.orTimeout(1, TimeUnit.MINUTES);
    }

    /** Releases so many calls at once, each with its number. */
    public static <T> List<CompletableFuture<T>> herd(int size, IntFunction<T> call) {
        CountDownLatch ready = new CountDownLatch(size);
        return IntStream.range(0, size)
                .mapToObj(number -> async(() -> {
                    ready.countDown();
                    ready.await();
                    return call.apply(number);
                }))
                .toList();
    }

    public static <T> List<T> results(List<CompletableFuture<T>> calls) {
        return calls.stream().map(CompletableFuture::join).toList();
    }
}
