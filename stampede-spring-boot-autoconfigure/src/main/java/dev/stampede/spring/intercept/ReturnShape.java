package dev.stampede.spring.intercept;

import dev.stampede.spring.context.CallServices;
import dev.stampede.spring.operation.AfterCall;
import dev.stampede.spring.settings.Classpath;
import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.SpringVersion;

/** How a method delivers its outcome. The engine sees only the outcome, never the wrapper. */
public interface ReturnShape {

    /**
     * Starts an asynchronous evictor. It has ended if it returns null or throws, and what it throws is passed on so that
     * a transaction sees it.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The caller's thread must not wait.
    static @Nullable Object start(MethodBody method, @Nullable Object[] args, CallServices services, AfterCall ending)
            throws Throwable {
        Object returned = null;
        try {
            returned = method.proceed(args);
            return returned;
        } finally {
            if (returned == null) {
                ending.ended(services.evictionTransaction(null), false, null);
            }
        }
    }

    /** Returns whether the method does its work anew for each subscriber, rather than from when it is called. */
    default boolean startsOnSubscription() {
        return false;
    }

    /** Returns whether a call has a subscriber, whose Reactor context may hold the user or the enclosing load. */
    default boolean isReactive() {
        return false;
    }

    /** Returns whether an {@link AfterCall} is given the result. */
    default boolean keepsResult() {
        return true;
    }

    /** Returns whether a load can be taken out of whatever transaction its call is in. */
    default boolean canDetach(MethodCaller invocation) {
        return true;
    }

    /** Returns the type of the outcome. */
    ResolvableType outcomeType(ResolvableType returnType);

    /** Wraps a value as the method would. */
    @Nullable
    Object wrap(@Nullable Object value);

    /** Returns arguments with which the method goes on working for this thread's load, on whatever thread it resumes. */
    default @Nullable Object[] carryLoad(@Nullable Object[] args) {
        return args;
    }

    /** Takes what the method returned outside the engine, and keeps it a part of the load that the call is in. */
    default @Nullable Object asPart(@Nullable Object returned, MethodCaller invocation) {
        return returned;
    }

    /** Takes an invocation to the engine, and returns what the method would. */
    @Nullable
    Object call(MethodCaller invocation) throws Throwable;

    /** Starts the work that the method has returned, and gives its outcome. Cancelling that cancels the work. */
    CompletableFuture<?> unwrap(@Nullable Object returned, MethodCaller invocation);

    /** Runs a method so that its caller sees the outcome only after the ending has completed. */
    @Nullable
    Object around(MethodBody method, @Nullable Object[] args, CallServices services, AfterCall ending) throws Throwable;

    /** Returns the shape of a method, given its return type as the bean's class resolves it. */
    static ReturnShape of(Method method, Class<?> type) {
        if (KotlinDetector.isSuspendingFunction(method)) {
            if (!Classpath.has("kotlinx.coroutines.reactor.MonoKt") || !KotlinDetector.isKotlinReflectPresent()) {
                throw new SetupException(
                        "Spring cannot advise a suspend function without Kotlin's reflection and its bridge to Reactor.",
                        "Add org.jetbrains.kotlin:kotlin-reflect and org.jetbrains.kotlinx:kotlinx-coroutines-reactor.");
            }
            requireOutcome(type, "Return the value itself, such as a List.");
            return ReactorShape.suspending();
        }
        if (type == CompletableFuture.class || type == CompletionStage.class) {
            return FutureShape.INSTANCE;
        }
        if (Set.of("reactor.core.publisher.Mono", "reactor.core.publisher.Flux").contains(type.getName())) {
            return ReactorShape.of(type);
        }
        requireOutcome(type, "Return a value, a CompletableFuture, a CompletionStage, a Mono or a Flux.");
        return ValueShape.INSTANCE;
    }

    /** Returns whether a method needs the {@link BoxedResultAdvice}. */
    static boolean needsBoxedResult(Method method) {
        return KotlinDetector.isSuspendingFunction(method)
                && KotlinDetector.isInlineClass(new MethodParameter(method, -1).getParameterType())
                && String.valueOf(SpringVersion.getVersion()).matches("null|6\\..*|7\\.0\\..*");
    }

    private static void requireOutcome(Class<?> type, String fix) {
        // Spring's registry loads every reactive library that it finds. None of their types is a record or the JDK's.
        boolean plain = type.isRecord() || type.getClassLoader() == null;
        if (Stream.of(Future.class, CompletionStage.class, Flow.Publisher.class)
                        .anyMatch(later -> later.isAssignableFrom(type))
                || (!plain && ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null)) {
            throw new SetupException(
                    "It returns " + type.getName() + ", and Stampede cannot tell when that ends.", fix);
        }
    }
}
