package dev.stampede.aop.expression;

import dev.stampede.StampedeException;
import dev.stampede.value.key.Keys;
import org.jspecify.annotations.Nullable;

/** Computes the key of a call. Thread-safe. */
public final class KeyExpression {

    private final Attribute attribute;
    private final Step step;
    private final KeyShape shape;
    private final boolean usesResult;
    private final boolean usesContext;

    KeyExpression(Attribute attribute, Step step, KeyShape shape, boolean usesResult, boolean usesContext) {
        this.attribute = attribute;
        this.step = step;
        this.shape = shape;
        this.usesResult = usesResult;
        this.usesContext = usesContext;
    }

    /** Returns the canonical key, and fails as {@link Evaluator#evaluate} does. */
    public Object key(Object target, @Nullable Object[] args, @Nullable Object result) {
        Object value = step.get(target, args, result);
        try {
            return Keys.of(value);
        } catch (StampedeException e) {
            throw attribute.failure(String.valueOf(e.getMessage()));
        }
    }

    /** Whether the expression mentions {@code #result}. */
    public boolean usesResult() {
        return usesResult;
    }

    /** Whether the key may depend on more than the arguments: a bean, the target, a static method or a constructor. */
    public boolean usesContext() {
        return usesContext;
    }

    /** What the declared types tell about the keys. */
    public KeyShape shape() {
        return shape;
    }
}
