package dev.stampede.spring.expression;

import org.jspecify.annotations.Nullable;

/** A checked expression, or a part of one, ready to run. Thread-safe. */
@FunctionalInterface
public interface Evaluator {

    /**
     * Evaluates the expression for one call. An unchecked exception from code that it calls may propagate.
     *
     * @throws dev.stampede.StampedeException on any other failure; it holds no argument value
     */
    @Nullable
    Object evaluate(Object target, @Nullable Object[] args, @Nullable Object result);

    /** Evaluates a condition, for which anything but true is false. */
    default boolean holds(Object target, @Nullable Object[] args, @Nullable Object result) {
        return Boolean.TRUE.equals(evaluate(target, args, result));
    }

    /** Returns what the expression reads beside the arguments. */
    default Inputs inputs() {
        return Inputs.NONE;
    }

    /** Returns an expression that reads more than its arguments. */
    static Evaluator reading(Inputs inputs, Evaluator expression) {
        return new Evaluator() {
            @Override
            public @Nullable Object evaluate(Object target, @Nullable Object[] args, @Nullable Object result) {
                return expression.evaluate(target, args, result);
            }

            @Override
            public Inputs inputs() {
                return inputs;
            }
        };
    }
}
