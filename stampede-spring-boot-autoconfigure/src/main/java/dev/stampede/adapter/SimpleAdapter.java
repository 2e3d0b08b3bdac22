package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import dev.stampede.value.plan.Refusal;
import java.util.function.Function;

/** An adapter that is made of two functions. */
record SimpleAdapter<T, S>(Class<?> type, boolean isImmutable, Function<T, S> to, Function<S, T> from)
        implements ValueAdapter<T, S> {

    /** Returns an adapter that only refuses a type, with advice that fits it. */
    static ValueAdapter<?, ?> refusing(Class<?> type, String predicate) {
        Function<Object, Object> refuse = value -> {
            throw new Refusal(predicate);
        };
        return new SimpleAdapter<>(type, false, refuse, refuse);
    }

    @Override
    public S toSurrogate(T value) {
        return to.apply(value);
    }

    @Override
    public T fromSurrogate(S surrogate) {
        return from.apply(surrogate);
    }
}
