package dev.stampede.spring.expression;

import org.jspecify.annotations.Nullable;

/** The step that gives one argument. */
record Argument(int index) implements Step {

    @Override
    public @Nullable Object get(Object target, @Nullable Object[] args, @Nullable Object result) {
        return args[index];
    }
}
