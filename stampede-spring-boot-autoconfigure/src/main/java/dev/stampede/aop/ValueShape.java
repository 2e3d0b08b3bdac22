package dev.stampede.aop;

import dev.stampede.core.invalidation.TransactionScope;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** A method that blocks and returns its value. */
enum ValueShape implements ReturnShape {
    INSTANCE;

    @Override
    public ResolvableType outcomeType(ResolvableType returnType) {
        return returnType;
    }

    @Override
    public @Nullable Object wrap(@Nullable Object value) {
        return value;
    }

    @Override
    public @Nullable Object call(Request request) throws Throwable {
        return request.onThisThread().call();
    }

    @Override
    public CompletableFuture<?> unwrap(@Nullable Object returned, Request request) {
        return CompletableFuture.completedFuture(returned);
    }

    @Override
    public @Nullable Object around(
            Joinpoint method, @Nullable Object[] args, Surroundings surroundings, AfterCall ending) throws Throwable {
        TransactionScope transaction = surroundings.evictionTransaction(null);
        Object result;
        try {
            result = method.proceed(args);
        } catch (Throwable failure) {
            ending.ended(transaction, false, null).join();
            throw failure;
        }
        ending.ended(transaction, true, result).join();
        return result;
    }
}
