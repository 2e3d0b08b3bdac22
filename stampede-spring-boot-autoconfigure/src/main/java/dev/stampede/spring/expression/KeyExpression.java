package dev.stampede.spring.expression;

import dev.stampede.StampedeException;
import dev.stampede.core.Variant;
import dev.stampede.value.key.Keys;
import org.jspecify.annotations.Nullable;

/** The checked key of one of Stampede's own annotations, or of a handle. */
public final class KeyExpression implements KeyEvaluator {

    private final Attribute attribute;
    private final Evaluator step;
    private final @Nullable Evaluator joins;
    private final KeyType shape;
    private final Inputs inputs;

    /** This spares most hits a second look at the value. */
    private final boolean mayHaveBoxes;

    KeyExpression(Attribute attribute, Evaluator step, @Nullable Evaluator joins, KeyType shape, Inputs inputs) {
        this.attribute = attribute;
        this.step = step;
        this.joins = joins;
        this.shape = shape;
        this.inputs = inputs;
        mayHaveBoxes = shape.mayHaveBoxes();
    }

    @Override
    public @Nullable Object evaluate(Object target, @Nullable Object[] args, @Nullable Object result) {
        return step.evaluate(target, args, result);
    }

    @Override
    public Object keyOf(@Nullable Object value) {
        try {
            return Keys.of(mayHaveBoxes ? ValueClasses.unboxParts(value) : value);
        } catch (StampedeException e) {
            throw attribute.failure(String.valueOf(e.getMessage()));
        }
    }

    /** Returns the key of a reader's entry: a {@link Variant} if a different call could give the same key. */
    @Override
    public Object entryKey(@Nullable Object scope, Object target, @Nullable Object[] args) {
        Object value = evaluate(target, args, null);
        Object plain = keyOf(value);
        Object key = scope == null ? plain : Keys.scoped(scope, plain);
        Object split = joins == null ? null : joins.evaluate(target, args, null);
        Object variant = Keys.variant(key);
        Object boxes = mayHaveBoxes ? ValueClasses.boxes(value) : null;
        return split == null && variant == null && boxes == null
                ? key
                : new Variant(key, Keys.ofAll(split, variant, boxes), false);
    }

    @Override
    public int argument() {
        return step instanceof Argument argument ? argument.index() : -1;
    }

    @Override
    public Inputs inputs() {
        return inputs;
    }

    /** What the declared types tell about the keys. */
    public KeyType shape() {
        return shape;
    }
}
