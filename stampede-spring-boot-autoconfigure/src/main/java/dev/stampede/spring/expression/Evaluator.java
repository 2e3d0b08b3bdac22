package dev.stampede.spring.expression;

import org.jspecify.annotations.Nullable;

/** A checked expression. Thread-safe. */
public interface Evaluator {

    /**
     * Evaluates the expression for one call. An unchecked exception from code that it calls propagates as it is.
     *
     * @throws dev.stampede.StampedeException on any other failure; it holds no argument value
     */
    @Nullable
    Object evaluate(Object target, @Nullable Object[] args, @Nullable Object result);

    /** Returns what the expression reads beside the arguments. */
    Inputs inputs();
}
