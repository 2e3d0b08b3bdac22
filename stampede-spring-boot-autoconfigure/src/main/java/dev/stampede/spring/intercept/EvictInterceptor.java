package dev.stampede.spring.intercept;

import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.operation.AfterCall;
import dev.stampede.spring.operation.WriteOperation;
import dev.stampede.spring.transaction.OwnTransaction;
import dev.stampede.spring.transaction.RunningEvictor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** The advice of one method that evicts or puts. */
public record EvictInterceptor(ReturnShape shape, List<? extends WriteOperation> operations, CallServices services)
        implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = Objects.requireNonNull(invocation.getThis());
        @Nullable Object[] args = invocation.getArguments();
        AtomicReference<@Nullable Thread> caller = new AtomicReference<>(Thread.currentThread());
        List<AfterCall> endings = new ArrayList<>(operations.size());
        for (WriteOperation operation : operations) {
            AfterCall ending = operation.prepare(target, args, () -> caller.get() == Thread.currentThread());
            if (ending != null) {
                endings.add(ending);
            }
        }
        if (endings.isEmpty()) {
            return invocation.proceed();
        }
        ThreadLocal<@Nullable RunningEvictor> onThread = services.transactions().evictors;
        RunningEvictor running =
                RunningEvictor.start(open -> endings.forEach(ending -> ending.noteEvictions(open)), onThread.get());
        onThread.set(running);
        Attempt attempt = new Attempt(MethodBody.of(invocation));
        try {
            return shape.around(
                    attempt,
                    args,
                    services,
                    new All(endings, joined -> running.afterFailure(joined, services.own(), attempt.failure)));
        } finally {
            onThread.set(running.outer());
            running.end();
            // The thread may go on to serve another tenant, and complete this call's future meanwhile.
            caller.set(null);
        }
    }

    /** Runs the method, and keeps what it throws. */
    private static final class Attempt implements MethodBody {
        private final MethodBody method;
        volatile @Nullable Throwable failure;

        Attempt(MethodBody method) {
            this.method = method;
        }

        @Override
        public @Nullable Object proceed(@Nullable Object[] args) throws Throwable {
            try {
                return method.proceed(args);
            } catch (Throwable thrown) {
                failure = thrown;
                throw thrown;
            }
        }
    }

    /**
     * The endings of all of a method's annotations.
     *
     * @param afterFailure gives the transactions that hold a failed method's writes, from those that it was called in
     */
    private record All(List<AfterCall> endings, UnaryOperator<@Nullable OpenTransactions> afterFailure)
            implements AfterCall {

        @Override
        public CompletableFuture<?> ended(
                @Nullable OpenTransactions transaction, boolean hasResult, @Nullable Object result) {
            OpenTransactions writes = hasResult ? transaction : afterFailure.apply(transaction);
            CompletableFuture<?>[] applied = new CompletableFuture<?>[endings.size()];
            Arrays.setAll(applied, i -> endings.get(i).ended(writes, hasResult, result));
            return CompletableFuture.allOf(applied);
        }

        @Override
        public void noteEvictions(OpenTransactions open) {
            endings.forEach(ending -> ending.noteEvictions(open));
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
                    endings.stream().map(ending -> ending.as(authentication)).toList(), afterFailure);
        }
    }

    /** Returns the same for a method whose own transaction begins inside this advice. */
    public EvictInterceptor around(@Nullable OwnTransaction own) {
        return new EvictInterceptor(shape, operations, services.around(own));
    }
}
