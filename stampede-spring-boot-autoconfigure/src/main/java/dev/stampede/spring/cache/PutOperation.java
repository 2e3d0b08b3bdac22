package dev.stampede.spring.cache;

import dev.stampede.core.Put;
import dev.stampede.core.monitoring.Warnings;
import dev.stampede.spring.expression.Evaluator;
import dev.stampede.spring.expression.Inputs;
import dev.stampede.spring.operation.AfterCall;
import dev.stampede.spring.operation.DeclaredTypes;
import dev.stampede.spring.operation.ReadOperation;
import dev.stampede.spring.operation.WriteOperation;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@code @CachePut} for one cache. As in Spring, its expressions are evaluated when the method has succeeded. If one
 * of them fails, the whole name is evicted.
 *
 * @param blocks whether the method has its result when it returns. An {@code Optional} is then stored as its content.
 */
record PutOperation(
        String label,
        StampedeCache cache,
        SpringKey key,
        @Nullable Evaluator condition,
        @Nullable Evaluator unless,
        boolean blocks)
        implements WriteOperation {

    @Override
    public AfterCall prepare(Object target, @Nullable Object[] arguments, BooleanSupplier inCall) {
        Put put = new Put(cache.region());
        if (blocks) {
            cache.running.put(put, Thread.currentThread());
        }
        @Nullable Object[] args = arguments.clone();
        Object scope = orNull(cache.name::scope);
        // The thread that completes a future may lack the context that the key needs, or have another caller's.
        Inputs inputs = key.inputs();
        Object keyInCall =
                inputs.context() && !inputs.result() ? orNull(() -> key.springKey(target, args, null)) : null;
        return (SpringEnding) (transaction, succeeded, result) -> {
            cache.running.remove(put);
            Object content = DeclaredTypes.content(result);
            try {
                if (!succeeded
                        || (condition != null && !condition.holds(target, args, content))
                        || (unless != null && unless.holds(target, args, content))) {
                    return CompletableFuture.completedFuture(null);
                }
                Object springKey =
                        keyInCall == null || inCall.getAsBoolean() ? key.springKey(target, args, content) : keyInCall;
                return cache.complete(put, springKey, blocks ? content : result, scope, transaction);
            } catch (RuntimeException e) {
                String reason = label + " evicts the whole name, because of a failure: " + ReadOperation.describe(e);
                cache.region().warnings().warn(Warnings.Kind.FAILING_EXPRESSION, reason);
                return cache.name.evictAll(transaction);
            }
        };
    }

    /** Returns whether a call may turn out to put, in which case Spring runs the method whatever is cached. */
    boolean mayApply(Object target, @Nullable Object[] args) {
        return condition == null || condition.inputs().result() || condition.holds(target, args, null);
    }

    /** Returns null for a scope or a key that cannot be had. A put without one evicts the name. */
    static @Nullable Object orNull(Supplier<@Nullable Object> value) {
        try {
            return value.get();
        } catch (RuntimeException e) {
            return null;
        }
    }
}
