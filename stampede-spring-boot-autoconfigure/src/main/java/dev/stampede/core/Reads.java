package dev.stampede.core;

import dev.stampede.core.execution.AsyncDriver;
import dev.stampede.core.execution.Driver;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The way into the engine for a call that is not a {@link Region#plainHit}. */
public final class Reads {

    private Reads() {}

    /**
     * Returns the value of each key, blocking as needed, or throws what the method threw. What stands at a null key is
     * loaded for this caller alone.
     */
    public static @Nullable Object[] call(Region region, List<@Nullable Object> keys, Caller caller) throws Throwable {
        ReadJob call = new ReadJob(region, caller, keys);
        new Driver(VerifiedCall.ifSet(call, region, caller, keys), region.scheduler, region.counts).run();
        return call.values();
    }

    /**
     * As {@link #call}, without blocking. The future completes on this thread, or on a worker that has this thread's
     * context. Cancelling it ends the caller's wait, and any load that is for it alone.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    public static <T> CompletableFuture<T> callAsync(
            Region region, List<@Nullable Object> keys, Caller caller, Function<@Nullable Object[], T> shape) {
        ReadJob call = new ReadJob(region, caller, keys);
        CompletableFuture<T> result = new CompletableFuture<>();
        AsyncDriver driver = region.newAsyncDriver(VerifiedCall.ifSet(call, region, caller, keys), caller, stopped -> {
            try {
                if (stopped != null) {
                    throw stopped;
                }
                result.complete(shape.apply(call.values()));
            } catch (Throwable failure) {
                result.completeExceptionally(failure);
            }
        });
        driver.start(caller.staysOnThread());
        result.whenComplete((value, failure) -> driver.cancel());
        return result;
    }
}
