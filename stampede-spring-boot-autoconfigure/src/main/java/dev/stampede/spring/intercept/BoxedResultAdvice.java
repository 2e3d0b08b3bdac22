package dev.stampede.spring.intercept;

import java.util.Objects;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlin.coroutines.intrinsics.IntrinsicsKt;
import kotlinx.coroutines.reactor.MonoKt;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * The outermost advice of a {@code suspend} function that returns a value class, such as {@code Result}. Its caller
 * expects a box if the function suspends, and often the bare value if it does not. Before Spring 7.1 a proxy returns the
 * box either way, so this advice makes every call suspend.
 */
public final class BoxedResultAdvice implements MethodInterceptor {

    /** What the proxy is left with, so that it cannot resume or cancel the caller a second time. */
    private static final Continuation<Object> NO_CALLER = new Continuation<>() {
        @Override
        public CoroutineContext getContext() {
            return EmptyCoroutineContext.INSTANCE;
        }

        @Override
        public void resumeWith(Object result) {}
    };

    /** Returns the interface, so that verifying a caller does not load Kotlin. */
    public static Advice create() {
        return new BoxedResultAdvice();
    }

    @Override
    @SuppressWarnings("unchecked") // The last argument is a continuation, and the result is a Mono.
    public Object invoke(MethodInvocation invocation) throws Throwable {
        @Nullable Object[] args = invocation.getArguments();
        Continuation<Object> caller = (Continuation<Object>) Objects.requireNonNull(args[args.length - 1]);
        // The rest of the chain gets its own array, since it may use the continuation after this call has returned.
        Object returned = MethodBody.of(invocation).proceed(args.clone());
        Mono<Object> outcome = returned instanceof Mono<?> mono ? (Mono<Object>) mono : Mono.justOrEmpty(returned);
        Object result = MonoKt.awaitSingleOrNull(outcome, caller);
        Object suspended = IntrinsicsKt.getCOROUTINE_SUSPENDED();
        if (result != suspended) {
            IntrinsicsKt.intercepted(caller).resumeWith(result);
        }
        args[args.length - 1] = NO_CALLER;
        return Mono.just(suspended);
    }
}
