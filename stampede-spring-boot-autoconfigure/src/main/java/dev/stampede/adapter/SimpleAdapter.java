package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import java.util.function.Function;

/** An adapter that is made of two functions. */
record SimpleAdapter<T, S>(Class<?> type, boolean isImmutable, Function<T, S> to, Function<S, T> from)
        implements ValueAdapter<T, S> {

    static <T, S> ValueAdapter<T, S> immutable(Class<? super T> type, Function<T, S> to, Function<S, T> from) {
        return new SimpleAdapter<>(type, true, to, from);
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
