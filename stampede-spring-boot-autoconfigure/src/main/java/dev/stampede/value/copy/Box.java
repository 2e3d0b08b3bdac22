package dev.stampede.value.copy;

import java.lang.reflect.Type;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An object that is made from all its parts at once, through its public API. */
final class Box extends Shape {
    static final @Nullable Object[] NO_PARTS = {};

    private final String name;
    private final Function<Object, @Nullable Object[]> open;
    private final Function<@Nullable Object[], Object> close;

    /** {@code close} gets an array that it may keep. */
    <T> Box(
            String name,
            Class<T> type,
            Level level,
            List<? extends Type> slots,
            int repeating,
            Function<T, @Nullable Object[]> open,
            Function<@Nullable Object[], Object> close) {
        super(type, level, ALL, slots, repeating);
        this.name = name;
        this.open = value -> open.apply(type.cast(value));
        this.close = close;
    }

    /** The shape of one instance, which is never copied. */
    static Box constant(String name, Object instance) {
        return new Box(name, instance.getClass(), Level.IMMUTABLE, List.of(), 0, value -> NO_PARTS, parts -> instance);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    @Nullable
    Object[] parts(Object value) {
        return open.apply(value);
    }

    @Override
    Object create(@Nullable Object[] parts) throws Throwable {
        return close.apply(Node.values(parts, 0));
    }

    @Override
    Level level(@Nullable Object[] parts) {
        return parts.length == 0 ? Level.IMMUTABLE : level;
    }
}
