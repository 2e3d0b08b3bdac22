package dev.stampede.spring.intercept;

import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.operation.AfterCall;
import dev.stampede.spring.operation.DeclaredTypes;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** A method that blocks and returns its value. */
public enum ValueShape implements ReturnShape {
    INSTANCE,

    /** One whose {@code Optional} is stored as its content, as in Spring's caches. */
    OPTIONAL;

    @Override
    public ResolvableType outcomeType(ResolvableType returnType) {
        return returnType;
    }

    @Override
    public @Nullable Object wrap(@Nullable Object value) {
        return this == OPTIONAL && !(value instanceof Optional) ? Optional.ofNullable(value) : value;
    }

    @Override
    public @Nullable Object call(MethodCaller invocation) throws Throwable {
        return wrap(invocation.onThisThread().call());
    }

    @Override
    public CompletableFuture<?> unwrap(@Nullable Object returned, MethodCaller invocation) {
        return CompletableFuture.completedFuture(this == OPTIONAL ? DeclaredTypes.content(returned) : returned);
    }

    @Override
    public @Nullable Object around(MethodBody method, @Nullable Object[] args, CallServices services, AfterCall ending)
            throws Throwable {
        OpenTransactions transaction = services.evictionTransaction(null);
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
