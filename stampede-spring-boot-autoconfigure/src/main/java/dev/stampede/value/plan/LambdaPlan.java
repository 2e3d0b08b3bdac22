package dev.stampede.value.plan;

import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.util.Comparator;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The plan of a lambda, or of a comparator that the JDK composed. Its parts are what it captures. It is shared
 * if that is immutable. Only the initializer of a Kotlin {@code by lazy} is ever copied, along with its owner: any other
 * function may be meant to act on what it captures.
 */
public final class LambdaPlan extends Plan {

    private static final Set<String> COMPARATORS =
            Set.of("java.util.Collections$ReverseComparator2", "java.util.Comparators$NullComparator");

    private final Function<Object, @Nullable Object[]> captures;

    LambdaPlan(Class<?> type) {
        super(null, type, Mutability.IMMUTABLE, ALL, ELEMENT, Risk.RUNS_CODE);
        // The fields are named arg$1, arg$2 and so on, after the parameters of the constructor.
        captures = Types.isJdk(type)
                ? value -> SerializedReferences.of(value).toArray()
                : Fields.reader(Fields.of(type).list().stream()
                        .sorted(Comparator.comparing(field -> field.getName().length()))
                        .toList());
    }

    /** Returns whether a class is such a function, with captures that can be seen. */
    static boolean covers(Class<?> type) {
        boolean showsCaptures = Fields.of(type).closedBase() == null
                || (Types.isJdk(type) && Serializable.class.isAssignableFrom(type));
        return COMPARATORS.contains(type.getName()) || (type.isHidden() && showsCaptures);
    }

    /** Refuses a function that would have to be copied, unless its holder is a Kotlin lazy. */
    public void requireCopyable(@Nullable Plan holder) {
        if (Types.isJdk(type) || holder == null || !Types.inherits(holder.type, Set.of("kotlin.Lazy"))) {
            throw new Refusal(
                    "is a lambda that captures something mutable. Use a class of your own, or set copy = false");
        }
    }

    @Override
    public @Nullable Object[] parts(Object value) {
        return captures.apply(value);
    }

    @Override
    public Object create(@Nullable Object[] parts) throws Throwable {
        Constructor<?> constructor = type.getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        return constructor.newInstance(Node.values(parts, 0));
    }

    @Override
    public String label(int index) {
        return ".<captured>";
    }
}
