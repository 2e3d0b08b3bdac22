package dev.stampede.value.plan;

import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** The plan of an array of references. */
final class ObjectArrayPlan extends Plan {

    ObjectArrayPlan(Class<?> type) {
        super(type.getName(), type, Mutability.MUTABLE, 0, ELEMENT, Risk.NONE);
    }

    @Override
    public @Nullable Object[] parts(Object value) {
        return concat((Object[]) value, NO_PARTS);
    }

    @Override
    public Object create(@Nullable Object[] parts) {
        return Array.newInstance(type.getComponentType(), parts.length);
    }

    @Override
    public void fill(Object target, @Nullable Object[] parts) throws Throwable {
        @Nullable Object[] array = (Object[]) target;
        for (int i = 0; i < parts.length; i++) {
            array[i] = Node.value(parts[i]);
        }
    }
}
