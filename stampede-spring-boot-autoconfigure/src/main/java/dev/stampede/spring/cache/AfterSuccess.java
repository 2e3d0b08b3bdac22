package dev.stampede.spring.cache;

import dev.stampede.core.invalidation.TransactionScope;
import dev.stampede.spring.operation.AfterCall;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What one of Spring's operations does after its method. Unlike Stampede's own, it does nothing after a failure. */
@FunctionalInterface
interface AfterSuccess extends AfterCall {

    CompletableFuture<?> succeeded(@Nullable TransactionScope transaction, @Nullable Object result);

    @Override
    default CompletableFuture<?> ended(
            @Nullable TransactionScope transaction, boolean hasResult, @Nullable Object result) {
        return hasResult ? succeeded(transaction, result) : CompletableFuture.completedFuture(null);
    }

    @Override
    default boolean needsElements() {
        return true;
    }

    @Override
    default boolean usesUser() {
        return false;
    }

    @Override
    default AfterCall as(Object authentication) {
        return this;
    }
}
