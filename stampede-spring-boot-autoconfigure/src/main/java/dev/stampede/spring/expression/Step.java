package dev.stampede.spring.expression;

import org.jspecify.annotations.Nullable;

/** An expression, or a part of one, ready to run. */
@FunctionalInterface
interface Step {

    @Nullable
    Object get(Object target, @Nullable Object[] args, @Nullable Object result);
}
