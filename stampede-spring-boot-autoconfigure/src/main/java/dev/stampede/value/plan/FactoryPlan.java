package dev.stampede.value.plan;

import java.lang.reflect.Type;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The plan of a JDK object that is made from all its parts at once, through its public API. */
class FactoryPlan extends Plan {

    private final Function<Object, @Nullable Object[]> reader;
    private final Function<@Nullable Object[], Object> factory;

    /** The factory gets an array that it may keep. */
    FactoryPlan(
            String name,
            Class<?> type,
            Mutability mutability,
            List<? extends Type> slots,
            int repeating,
            Function<Object, @Nullable Object[]> reader,
            Function<@Nullable Object[], Object> factory) {
        super(name, type, mutability, ALL, slots, repeating);
        this.reader = reader;
        this.factory = factory;
    }

    @Override
    public @Nullable Object[] parts(Object value) {
        return reader.apply(value);
    }

    @Override
    public Object create(@Nullable Object[] parts) throws Throwable {
        return factory.apply(Node.values(parts, 0));
    }
}
