package dev.stampede;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the {@code List}, {@code Set}, {@code Collection}, {@code Iterable}, array or varargs parameter whose elements
 * are the keys of a {@link Coalesced} batch method or of a {@link CoalescedEvict} method.
 *
 * <p>A batch method is called with only the ids that are neither stored nor being loaded. The caller gets one result
 * for each distinct id, in the order of its request, without the ids that the method left out. The other arguments are
 * part of each key; in a {@code key} expression this parameter stands for one element.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Each {

    /** For a method that returns a {@code List} rather than a {@code Map}: the property that holds a result's id. */
    String resultKey() default "";
}
