package dev.stampede.value.copy;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Array;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An array of primitives. Its one part is the array to copy from, which is not walked. */
final class PrimitiveArray extends Shape {
    PrimitiveArray(Class<?> type) {
        super(type, Level.MUTABLE, ALL, List.of(type), 0);
    }

    /** The bytes that a field or an element of this type takes. */
    static int width(Class<?> type) {
        if (type == long.class || type == double.class) {
            return 8;
        } else if (type == short.class || type == char.class) {
            return 2;
        }
        return type == byte.class || type == boolean.class ? 1 : 4;
    }

    @Override
    public String name() {
        return type().getName();
    }

    @Override
    boolean isInline(int index) {
        return true;
    }

    @Override
    @Nullable
    Object[] parts(Object value) {
        return new Object[] {value};
    }

    @Override
    Object create(@Nullable Object[] parts) {
        if (parts[0] instanceof byte[] bytes) {
            return bytes.clone();
        }
        int length = length(parts);
        Object copy = Array.newInstance(type().getComponentType(), length);
        System.arraycopy(requireNonNull(parts[0]), 0, copy, 0, length);
        return copy;
    }

    @Override
    Level level(@Nullable Object[] parts) {
        return length(parts) == 0 ? Level.IMMUTABLE : level;
    }

    @Override
    long bytes(@Nullable Object[] parts) {
        return 16 + (long) width(type().getComponentType()) * length(parts);
    }

    private static int length(@Nullable Object[] parts) {
        return Array.getLength(requireNonNull(parts[0]));
    }
}
