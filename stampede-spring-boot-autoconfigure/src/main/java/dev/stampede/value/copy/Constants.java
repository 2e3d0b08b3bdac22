package dev.stampede.value.copy;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The instances that a class, or a superclass, holds in static final fields: {@code Sort.unsorted()}, a Kotlin
 * {@code object}. Code compares these by identity, so like enum constants they go by name.
 */
final class Constants {
    private final IdentityHashMap<Object, Shape> byInstance = new IdentityHashMap<>(2);
    private final Map<String, Object> byName = new HashMap<>();

    Constants(Class<?> type) throws IllegalAccessException {
        for (Class<?> owner = type; owner != null && !Fields.isJdk(owner); owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                int modifiers = field.getModifiers();
                if (Modifier.isStatic(modifiers) && Modifier.isFinal(modifiers) && field.trySetAccessible()) {
                    add(type, type.getName() + "#" + field.getName(), field.get(null));
                }
            }
        }
    }

    @Nullable
    Shape holding(@Nullable Object instance) {
        return byName.isEmpty() ? null : byInstance.get(instance);
    }

    /** Returns null also for a constant that is mutable here, which it need not be in the release that named it. */
    @Nullable
    Shape named(String name) {
        Object instance = byName.get(name);
        try {
            return Graph.of(instance).root(Long.MAX_VALUE) instanceof Node node && node.level == Level.IMMUTABLE
                    ? byInstance.get(instance)
                    : null;
        } catch (UnshareableException e) {
            return null;
        }
    }

    private void add(Class<?> type, String name, @Nullable Object instance) {
        if (instance != null && instance.getClass() == type && !byName.containsKey(name)) {
            byInstance.putIfAbsent(instance, Box.constant(name, instance));
            byName.put(name, instance);
        }
    }
}
