package dev.stampede.spring.expression;

import org.jspecify.annotations.Nullable;

/** The expression that gives one argument. */
record Argument(int index) implements Evaluator {

    @Override
    public @Nullable Object evaluate(Object target, @Nullable Object[] args, @Nullable Object result) {
        return args[index];
    }
}
