package dev.stampede.value.plan;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The constants of an enum, or the instances that a class holds in its static final fields, such as
 * {@code Sort.unsorted()} and a Kotlin {@code object}. Code compares these by identity, so they are stored by name.
 */
final class Constants implements PlanSelector {

    private final IdentityHashMap<Object, Scalar<?>> byInstance = new IdentityHashMap<>(2);
    private final Map<String, Scalar<?>> byName = new HashMap<>();

    static Constants ofEnum(Class<?> type) {
        Constants constants = new Constants();
        for (Object constant : type.getEnumConstants()) {
            constants.add(type, ((Enum<?>) constant).name(), constant);
        }
        return constants;
    }

    static Constants ofClass(Class<?> type) throws IllegalAccessException {
        Constants constants = new Constants();
        for (Class<?> owner = type; !Types.isJdk(owner); owner = owner.getSuperclass()) {
            constants.addFrom(owner, type);
        }
        return constants;
    }

    private void addFrom(Class<?> owner, Class<?> type) throws IllegalAccessException {
        for (Field field : owner.getDeclaredFields()) {
            int modifiers = field.getModifiers();
            boolean constant = Modifier.isStatic(modifiers)
                    && Modifier.isFinal(modifiers)
                    && field.getType().isAssignableFrom(type);
            Object instance = constant && field.trySetAccessible() ? field.get(null) : null;
            if (instance != null && instance.getClass() == type) {
                add(type, field.getName(), instance);
            }
        }
    }

    @Override
    public Plan planOf(Object value) {
        return requireNonNull(holding(value));
    }

    @Nullable
    Scalar<?> holding(Object instance) {
        return byName.isEmpty() ? null : byInstance.get(instance);
    }

    @Nullable
    Scalar<?> named(String name) {
        return byName.get(name);
    }

    private void add(Class<?> type, String field, Object instance) {
        Scalar<?> scalar = Scalar.constant(type.getName() + "#" + field, instance);
        if (byName.putIfAbsent(scalar.name, scalar) == null) {
            byInstance.putIfAbsent(instance, scalar);
        }
    }
}
