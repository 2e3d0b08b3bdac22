package dev.stampede.value.plan;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Array;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The plan of an array of primitives. Its one part is a private array to copy from. */
public final class PrimitiveArrayPlan extends Plan {

    PrimitiveArrayPlan(Class<?> type) {
        super(type.getName(), type, Mutability.MUTABLE, ALL, List.of(type), Risk.NONE);
    }

    @Override
    public @Nullable Object[] parts(Object value) {
        return new Object[] {copy(value)};
    }

    @Override
    public Object create(@Nullable Object[] parts) {
        return copy(requireNonNull(parts[0]));
    }

    @Override
    public long bytes(@Nullable Object[] parts) {
        return 16 + (long) Types.width(type.getComponentType()) * Array.getLength(parts[0]);
    }

    private Object copy(Object array) {
        if (array instanceof byte[] bytes) {
            return bytes.clone();
        }
        int length = Array.getLength(array);
        Object copy = Array.newInstance(type.getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        return copy;
    }
}
