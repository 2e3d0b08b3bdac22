package dev.stampede.value.copy;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An array of references. */
final class ObjectArray extends Shape {
    ObjectArray(Class<?> type) {
        super(type, Level.MUTABLE, 0, List.of(type.getComponentType()), 1);
    }

    @Override
    public String name() {
        return type().getName();
    }

    @Override
    @Nullable
    Object[] parts(Object value) {
        Object[] array = (Object[]) value;
        return Arrays.copyOf(array, array.length, Object[].class);
    }

    @Override
    Object create(@Nullable Object[] parts) {
        return Array.newInstance(type().getComponentType(), parts.length);
    }

    @Override
    void fill(Object target, @Nullable Object[] parts) throws Throwable {
        @Nullable Object[] array = (Object[]) target;
        for (int i = 0; i < parts.length; i++) {
            array[i] = Node.value(parts[i]);
        }
    }

    @Override
    Level level(@Nullable Object[] parts) {
        return parts.length == 0 ? Level.IMMUTABLE : level;
    }
}
