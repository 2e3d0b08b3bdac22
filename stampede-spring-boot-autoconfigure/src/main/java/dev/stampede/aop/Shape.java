package dev.stampede.aop;

import dev.stampede.core.Transaction;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;

/** How a method delivers its outcome. The engine sees only the outcome, never the wrapper. */
interface Shape {

    /** When a method does its work. */
    enum Timing {
        /** Before it returns. */
        NOW,
        /** From when it is called until its future completes. */
        LATER,
        /** Anew for each subscriber. */
        ON_SUBSCRIPTION
    }

    /** What follows the end of a method. The future never fails. */
    interface Ending {
        CompletableFuture<?> ended(@Nullable Transaction transaction, boolean hasResult, @Nullable Object result);
    }

    Timing timing();

    /** Returns whether the last argument is a coroutine's continuation. */
    default boolean endsWithContinuation() {
        return false;
    }

    /** Returns whether an {@link Ending} is given the result. */
    default boolean keepsResult() {
        return true;
    }

    /** Returns the type of the outcome. */
    ResolvableType outcomeType(ResolvableType returnType);

    /** Wraps a value as the method would. */
    @Nullable
    Object wrap(@Nullable Object value);

    /** Takes a request to the engine, and returns what the method would. */
    @Nullable
    Object call(Request request) throws Throwable;

    /** Starts the work that the method has returned, and gives its outcome. Cancelling that cancels the work. */
    CompletableFuture<?> unwrap(@Nullable Object returned, Request request);

    /** Runs a method so that its caller sees the outcome only after the ending has completed. */
    @Nullable
    Object around(Joinpoint method, @Nullable Object[] args, Surroundings surroundings, Ending ending) throws Throwable;

    static Shape of(Method method) {
        Class<?> type = method.getReturnType();
        boolean suspends = KotlinDetector.isSuspendingFunction(method);
        if (suspends) {
            if (!Contexts.has("kotlinx.coroutines.reactor.MonoKt")) {
                throw new SetupException(
                        "Spring cannot advise a suspend function without its bridge to Reactor.",
                        "Add org.jetbrains.kotlinx:kotlinx-coroutines-reactor.");
            }
            type = ResolvableType.forMethodReturnType(method).toClass();
        } else if (type == CompletableFuture.class || type == CompletionStage.class) {
            return FutureShape.INSTANCE;
        } else if (Set.of("reactor.core.publisher.Mono", "reactor.core.publisher.Flux")
                .contains(type.getName())) {
            return ReactorShape.of(type);
        }
        if (Future.class.isAssignableFrom(type)
                || CompletionStage.class.isAssignableFrom(type)
                || (type != Object.class
                        && ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null)) {
            throw new SetupException(
                    "It returns " + type.getName() + ", and Stampede cannot tell when that ends.",
                    "Return a value, a CompletableFuture, a CompletionStage, a Mono or a Flux.");
        }
        return suspends ? ReactorShape.suspending() : ValueShape.INSTANCE;
    }
}
