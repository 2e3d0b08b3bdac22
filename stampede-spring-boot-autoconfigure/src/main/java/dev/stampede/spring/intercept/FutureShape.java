package dev.stampede.spring.intercept;

import dev.stampede.StampedeException;
import dev.stampede.core.LoadContext;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.operation.AfterCall;
import dev.stampede.spring.transaction.RunningEvictor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** A method that returns a {@code CompletableFuture} or a {@code CompletionStage}. */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks only complete other futures.
public enum FutureShape implements ReturnShape {
    INSTANCE;

    @Override
    public ResolvableType outcomeType(ResolvableType returnType) {
        return returnType.getGeneric(0);
    }

    @Override
    public Object wrap(@Nullable Object value) {
        return CompletableFuture.completedFuture(value);
    }

    @Override
    public Object call(MethodCaller invocation) {
        CompletableFuture<?> shared = invocation.onThisThread().callAsync();
        if (shared.isDone() && !shared.isCompletedExceptionally()) {
            return shared;
        }
        ContextGuard guard = invocation.reader.guard();
        CompletableFuture<?> result = outcome(outcome(shared)
                .exceptionallyCompose(failure -> ContextGuard.mustRunAlone(cause(failure))
                        ? guard.runAlone(invocation, cause(failure))
                                .thenCompose(returned -> outcome(asPart(returned, invocation)))
                        : CompletableFuture.failedFuture(failure)));
        result.whenComplete((value, failure) -> shared.cancel(false));
        return result;
    }

    /** The caller's callbacks may make further calls for its load, which the method's own thread knows nothing of. */
    @Override
    public @Nullable Object asPart(@Nullable Object returned, MethodCaller invocation) {
        LoadContext parent = LoadContext.current();
        if (returned == null || parent == null) {
            return returned;
        }
        CompletableFuture<?> outcome = unwrap(returned, invocation);
        CompletableFuture<?> noted = outcome.whenComplete((value, failure) -> {
            if (failure != null) {
                parent.partFailed();
            }
        });
        CompletableFuture<?> result =
                outcome(invocation.services().resume(noted).thenCompose(nothing -> noted));
        result.whenComplete((value, failure) -> outcome.cancel(false));
        return result;
    }

    @Override
    public CompletableFuture<?> unwrap(@Nullable Object returned, MethodCaller invocation) {
        CompletableFuture<?> outcome = outcome(returned);
        outcome.whenComplete((value, failure) -> {
            if (outcome.isCancelled() && returned instanceof Future<?> future) {
                future.cancel(false);
            }
        });
        return outcome;
    }

    @Override
    public @Nullable Object around(MethodBody method, @Nullable Object[] args, CallServices services, AfterCall ending)
            throws Throwable {
        OpenTransactions transaction = services.evictionTransaction(null);
        Object returned = ReturnShape.start(method, args, services, ending);
        if (returned == null) {
            return null;
        }
        CompletableFuture<?> outcome = outcome(returned);
        // The write goes on after the method has returned, so its evictions stay pending.
        RunningEvictor running = RunningEvictor.start(ending::noteEvictions, null);
        // Cancelling is not passed on: the write would carry on regardless, and land after the eviction.
        CompletableFuture<?> ended = outcome.handle(
                        (value, failure) -> ending.ended(transaction, failure == null, value))
                .thenCompose(evicted -> evicted)
                .whenComplete((nothing, failure) -> running.end());
        return outcome(services.resume(ended).thenCompose(nothing -> outcome));
    }

    private static CompletableFuture<@Nullable Object> outcome(@Nullable Object returned) {
        if (!(returned instanceof CompletionStage<?> stage)) {
            return CompletableFuture.failedFuture(
                    new StampedeException("The method returned null in place of a future"));
        }
        CompletableFuture<@Nullable Object> outcome = new CompletableFuture<>();
        stage.whenComplete((value, failure) -> {
            if (failure == null) {
                outcome.complete(value);
            } else {
                outcome.completeExceptionally(cause(failure));
            }
        });
        return outcome;
    }

    private static Throwable cause(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
