package dev.stampede.spring.intercept;

import dev.stampede.core.invalidation.TransactionScope;
import dev.stampede.spring.context.Surroundings;
import dev.stampede.spring.operation.AfterCall;
import dev.stampede.spring.operation.WriteOperation;
import dev.stampede.spring.transaction.OwnTransaction;
import dev.stampede.spring.transaction.RunningEvictor;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** The advice of one method that evicts or puts. */
public record EvictAdvice(ReturnShape shape, List<? extends WriteOperation> operations, Surroundings surroundings)
        implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = Objects.requireNonNull(invocation.getThis());
        @Nullable Object[] args = invocation.getArguments();
        AtomicReference<@Nullable Thread> caller = new AtomicReference<>(Thread.currentThread());
        List<AfterCall> endings = operations.stream()
                .map(operation -> operation.prepare(target, args, () -> caller.get() == Thread.currentThread()))
                .filter(Objects::nonNull)
                .toList();
        if (endings.isEmpty()) {
            return invocation.proceed();
        }
        AfterCall ending = new All(endings);
        ThreadLocal<@Nullable RunningEvictor> onThread = surroundings.transactions().evictors;
        RunningEvictor running = RunningEvictor.start(ending::noteEvictions, onThread.get());
        onThread.set(running);
        try {
            return shape.around(Joinpoint.of(invocation), args, surroundings, ending);
        } finally {
            onThread.set(running.outer());
            running.end();
            // The thread may go on to serve another tenant, and complete this call's future meanwhile.
            caller.set(null);
        }
    }

    /** The endings of all of a method's annotations. */
    private record All(List<AfterCall> endings) implements AfterCall {

        @Override
        public CompletableFuture<?> ended(
                @Nullable TransactionScope transaction, boolean hasResult, @Nullable Object result) {
            return CompletableFuture.allOf(endings.stream()
                    .map(ending -> ending.ended(transaction, hasResult, result))
                    .toArray(CompletableFuture<?>[]::new));
        }

        @Override
        public boolean needsElements() {
            return endings.stream().anyMatch(AfterCall::needsElements);
        }

        @Override
        public boolean usesUser() {
            return endings.stream().anyMatch(AfterCall::usesUser);
        }

        @Override
        public AfterCall as(Object authentication) {
            return new All(
                    endings.stream().map(ending -> ending.as(authentication)).toList());
        }
    }

    /** Returns the same for a method whose own transaction begins inside this advice. */
    public EvictAdvice around(@Nullable OwnTransaction own) {
        return new EvictAdvice(shape, operations, surroundings.around(own));
    }
}
