package dev.stampede.value.copy;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A lambda, or a comparator that the JDK composed. It cannot be rebuilt, so all that it captures must be immutable. */
final class Closure extends Shape {
    private static final Set<String> COMPARATORS =
            Set.of("java.util.Collections$ReverseComparator2", "java.util.Comparators$NullComparator");

    private final Function<Object, @Nullable Object[]> captures;

    Closure(Class<?> type) {
        super(type, Level.IMMUTABLE, ALL, List.of(Object.class), 1);
        Fields fields = Fields.of(type);
        captures = fields.closedBase() == null
                ? Fields.reader(fields.list())
                : value -> Internals.of(value).toArray();
    }

    /** Whether this class of the JDK is such a function, with captures that can be seen. */
    static boolean covers(Class<?> type) {
        return COMPARATORS.contains(type.getName())
                || (type.isHidden() && (Serializable.class.isAssignableFrom(type) || capturesNothing(type)));
    }

    private static boolean capturesNothing(Class<?> type) {
        return Fields.of(type).closedBase() == null;
    }

    @Override
    public @Nullable String name() {
        return null;
    }

    @Override
    @Nullable
    Object[] parts(Object value) {
        return captures.apply(value);
    }

    @Override
    Object create(@Nullable Object[] parts) {
        throw new Refusal("is a lambda");
    }

    @Override
    String label(int index) {
        return ".<captured>";
    }
}
