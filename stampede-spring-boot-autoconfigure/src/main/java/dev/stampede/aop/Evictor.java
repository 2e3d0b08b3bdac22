package dev.stampede.aop;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** The advice of one method that evicts. */
record Evictor(Shape shape, List<Eviction> evictions, Surroundings surroundings) implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = Objects.requireNonNull(invocation.getThis());
        @Nullable Object[] args = invocation.getArguments();
        List<Shape.Ending> endings = evictions.stream()
                .map(eviction -> eviction.prepare(target, args))
                .toList();
        return shape.around(
                Joinpoint.of(invocation),
                args,
                surroundings,
                (transaction, hasResult, result) -> CompletableFuture.allOf(endings.stream()
                        .map(ending -> ending.ended(transaction, hasResult, result))
                        .toArray(CompletableFuture<?>[]::new)));
    }

    /** Returns the same for a method that suspends its caller's transaction. */
    Evictor outsideTransactions() {
        return new Evictor(shape, evictions, surroundings.outsideTransactions());
    }
}
