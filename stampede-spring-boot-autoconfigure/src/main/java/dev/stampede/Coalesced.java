package dev.stampede;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;
import org.springframework.core.annotation.AliasFor;

/**
 * Runs the method once for all concurrent calls with the same key, and keeps the result for {@link #ttl}.
 *
 * <p>The method returns a value, an {@code Optional}, a {@code CompletableFuture} or {@code CompletionStage}, a
 * {@code Mono} or a finite {@code Flux}, or is a Kotlin {@code suspend} function. With an {@link Each} parameter it
 * loads many keys at once. Only calls through the bean's proxy are coalesced. A failure reaches the callers that
 * waited for it, unwrapped, and is not kept.
 *
 * <p>Durations are written {@code 500ms}, {@code 60s}, {@code 5m}, {@code PT1M} or <code>${a.property}</code>. One that
 * is left unset comes from {@code stampede.defaults}, and {@code stampede.caches.<name>} overrides both.
 */
@Documented
@Reflective
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Coalesced {

    /**
     * The cache's name in configuration, meters and evictions; by default {@code beanName.method}. An eviction covers
     * every method of a name, but each method keeps its own entries.
     */
    @AliasFor("value")
    String name() default "";

    /** An alias of {@link #name}. */
    @AliasFor("name")
    String value() default "";

    /**
     * A SpEL expression for the key; by default all arguments. With Spring Security it may use {@code authentication}
     * and {@code principal}. On a method without parameters, plain text such as {@code trending:today} is a constant.
     */
    String key() default "";

    /**
     * How long a result is fresh, or a SpEL expression such as {@code #result.expiresAt} that gives a {@code Duration}
     * or an {@code Instant}. The default, {@code 0s}, shares only the running call, within one JVM.
     */
    String ttl() default "";

    /**
     * The most that is added at random to each entry's {@link #ttl}: a duration, or a share such as {@code 10%}. It is
     * subtracted from a {@code ttl} that comes from the result.
     */
    String jitter() default "";

    /** The lifetime of {@code null}, an empty {@code Optional} or {@code Mono}, or an id missing from a batch. */
    String emptyTtl() default "";

    /** For this long after expiry, callers get the old value at once while one refresh runs in the background. */
    String staleWhileRevalidate() default "";

    /** For this long after expiry, callers get the old value if the load fails or their wait times out. */
    String staleIfError() default "";

    /** The failures that {@link #staleIfError} covers. */
    Class<? extends Throwable>[] staleOn() default Exception.class;

    /** The longest a caller waits for another's load before {@link StampedeTimeoutException}; by default 30 s. */
    String timeout() default "";

    /** A SpEL expression. When it is false, the call runs the method for itself alone. */
    String condition() default "";

    /** A SpEL expression that may use {@code #result}. When it is true, waiters get the result but it is not stored. */
    String unless() default "";

    /**
     * Labels by which {@link CoalescedEvict#tags} evicts the result, whatever its name and key. Each is plain text such
     * as {@code catalog}, or a SpEL expression over the arguments and {@code #result} that gives one tag or a collection
     * of them. Tags belong to the current {@link KeyScope}, as keys do.
     */
    String[] tags() default {};

    /** Whether each caller gets its own copy of a mutable result. With {@code false}, callers must not change it. */
    boolean copy() default true;

    /** Whether values go to Redis. Evictions reach every instance either way. */
    boolean distributed() default true;

    /** Whether the {@link KeyScope} is part of the key. Use {@code false} only if all tenants get the same result. */
    boolean scoped() default true;
}
