package dev.stampede.value.plan;

import static java.util.Objects.requireNonNull;

import dev.stampede.StampedeException;
import dev.stampede.ValueAdapter;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The plan of a type that has a {@link ValueAdapter}. Its one part is the surrogate. */
public final class AdaptedPlan extends Plan {

    /** Marks an adapter of immutable values whose surrogate can lose something, which {@code equals} then shows. */
    public interface Lossy {}

    public static final String PREFIX = "@";
    private static final ClassLoader OWN_LOADER = AdaptedPlan.class.getClassLoader();
    private static final List<ValueAdapter<?, ?>> BUILT_IN = Libraries.PRESENT.adapters();

    private final ValueAdapter<Object, Object> adapter;

    @SuppressWarnings("unchecked") // An adapter is found by the class of what it is given.
    private AdaptedPlan(Class<?> type, ValueAdapter<?, ?> adapter) {
        super(
                PREFIX + type.getName(),
                type,
                Mutability.of(adapter.isImmutable()),
                ALL,
                List.of(Object.class),
                Risk.RUNS_CODE);
        this.adapter = (ValueAdapter<Object, Object>) adapter;
    }

    /** Returns the plan of the first adapter that applies to a class, or null. */
    public static @Nullable AdaptedPlan of(Class<?> type) {
        return first(Types.isJdk(type) ? OWN_LOADER : type.getClassLoader(), adapted -> adapted.isAssignableFrom(type));
    }

    public static @Nullable AdaptedPlan named(String name, ClassLoader loader) {
        return first(loader, adapted -> name.equals(PREFIX + adapted.getName()));
    }

    /** The application's adapters come first, so that they can replace Stampede's. */
    private static @Nullable AdaptedPlan first(ClassLoader loader, Predicate<Class<?>> test) {
        List<ValueAdapter<?, ?>> adapters = new ArrayList<>();
        try {
            ServiceLoader.load(ValueAdapter.class, loader).forEach(adapters::add);
            if (loader != OWN_LOADER) {
                ServiceLoader.load(ValueAdapter.class, OWN_LOADER).forEach(adapters::add);
            }
        } catch (ServiceConfigurationError e) {
            throw new StampedeException("Fix META-INF/services/dev.stampede.ValueAdapter. " + e.getMessage(), e);
        }
        adapters.addAll(BUILT_IN);
        return adapters.stream()
                .filter(adapter -> test.test(adapter.type()))
                .findFirst()
                .map(adapter -> new AdaptedPlan(adapter.type(), adapter))
                .orElse(null);
    }

    public boolean isBuiltIn() {
        return BUILT_IN.contains(adapter);
    }

    @Override
    public @Nullable Object[] parts(Object value) {
        return new Object[] {adapter.toSurrogate(value)};
    }

    @Override
    public Object create(@Nullable Object[] parts) throws Throwable {
        return adapter.fromSurrogate(requireNonNull(Node.value(parts[0])));
    }

    /** In a cycle the adapter is given a surrogate that is not filled yet. */
    @Override
    public boolean mayReplaceParts(Object made, @Nullable Object[] parts) {
        return type.isInstance(made) && !(parts[0] instanceof Entities.Association);
    }

    @Override
    public boolean isIntact(Object made, @Nullable Object[] parts) {
        return !mayReplaceParts(made, parts) || !adapter.isImmutable() || findsItsKeys(made);
    }

    /** Refuses an immutable value that its surrogate does not hold all of. Callers in this JVM share the original. */
    public void requireExactSurrogate(Object value, @Nullable Object[] parts) throws Throwable {
        if (adapter instanceof Lossy && !value.equals(create(parts))) {
            throw new Refusal("would not be rebuilt exactly, as with a protobuf extension. Return a DTO");
        }
    }

    /** Returns the bytes that the adapter adds for an object, whose parts have not been replaced by nodes yet. */
    @Override
    public long bytes(@Nullable Object[] parts) {
        long extra = parts[0] == null || parts[0] instanceof Node ? 0 : adapter.extraBytes(parts[0]);
        return 24 + Math.max(0, Math.min(extra, Integer.MAX_VALUE));
    }
}
