package dev.stampede;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;
import org.springframework.core.annotation.AliasFor;

/**
 * Evicts a key, a whole name or tags when the method or its future ends, however it ends. Inside a transaction the
 * eviction applies when that completes.
 *
 * <p>An extra eviction is harmless and a missed one is not: a key that cannot be computed, or that fits no
 * reader, evicts the whole name, and a condition that cannot be computed counts as true. The caller always gets the
 * method's own outcome.
 */
@Documented
@Reflective
@Repeatable(CoalescedEvict.List.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface CoalescedEvict {

    /** The name of the cache. It may be left out where there are {@link #tags}. */
    @AliasFor("value")
    String name() default "";

    /** An alias of {@link #name}. */
    @AliasFor("name")
    String value() default "";

    /** A SpEL expression for the key, which may use {@code #result}; by default all arguments. */
    String key() default "";

    /**
     * Evicts every entry, of any name, that carries one of these tags. They are written as {@link Coalesced#tags} are.
     * With a {@link #name} as well, its key is evicted too.
     */
    String[] tags() default {};

    /** Whether to evict every entry of the name, in all scopes. */
    boolean allEntries() default false;

    /**
     * With {@code false} the tags are evicted in every {@linkplain KeyScope scope}, as a write to a row that tenants
     * share needs. A key of a scoped name then evicts the whole name.
     */
    boolean scoped() default true;

    /** A SpEL expression that may use {@code #result}. When it is false, nothing is evicted. */
    String condition() default "";

    /** Holds repeated annotations. */
    @Documented
    @Reflective
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
    @interface List {

        /** The evictions. */
        CoalescedEvict[] value();
    }
}
