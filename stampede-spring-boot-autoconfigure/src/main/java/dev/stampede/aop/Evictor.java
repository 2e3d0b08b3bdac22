package dev.stampede.aop;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** The advice of one method that evicts. */
record Evictor(ReturnShape shape, List<Eviction> evictions, Surroundings surroundings) implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = Objects.requireNonNull(invocation.getThis());
        @Nullable Object[] args = invocation.getArguments();
        ReturnShape.Ending ending = evictions.get(0).prepare(target, args);
        for (int i = 1; i < evictions.size(); i++) {
            ending = both(ending, evictions.get(i).prepare(target, args));
        }
        ThreadLocal<@Nullable RunningEvictor> onThread = surroundings.transactions().evictors;
        RunningEvictor running = RunningEvictor.start(ending, onThread.get());
        onThread.set(running);
        try {
            return shape.around(Joinpoint.of(invocation), args, surroundings, ending);
        } finally {
            onThread.set(running.outer());
            running.end();
        }
    }

    private static ReturnShape.Ending both(ReturnShape.Ending one, ReturnShape.Ending other) {
        return (transaction, hasResult, result) -> CompletableFuture.allOf(
                one.ended(transaction, hasResult, result), other.ended(transaction, hasResult, result));
    }

    /** Returns the same for a method whose own transaction begins inside this advice. */
    Evictor around(@Nullable OwnTransaction own) {
        return new Evictor(shape, evictions, surroundings.around(own));
    }
}
