package dev.stampede.value;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The instance fields of a class, transient and synthetic ones included.
 *
 * @param list the accessible fields: those of superclasses first, and by name within a class
 * @param closedBase the nearest class in the hierarchy whose fields its module hides, such as {@code ArrayList}; its
 *     fields and those above it are missing from {@code list}. Null if the list is complete.
 */
record Fields(List<Field> list, @Nullable Class<?> closedBase) {
    private static final PerClass<Fields> CACHE = new PerClass<>(Fields::find);

    static Fields of(Class<?> type) {
        return CACHE.get(type);
    }

    /** Reads the field at {@code index} in {@link #list}, boxing a primitive. */
    @Nullable
    Object get(Object owner, int index) {
        try {
            return list.get(index).get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Fields find(Class<?> type) {
        List<Field> own = Arrays.stream(type.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .sorted(Comparator.comparing(Field::getName))
                .toList();
        // --add-opens must not change how a JDK class is treated.
        if (!own.isEmpty() && (isJdk(type) || !own.stream().allMatch(Field::trySetAccessible))) {
            return new Fields(List.of(), type);
        }
        Class<?> parent = type.getSuperclass();
        Fields inherited = parent == null ? new Fields(List.of(), null) : of(parent);
        List<Field> all = new ArrayList<>(inherited.list);
        all.addAll(own);
        return new Fields(List.copyOf(all), inherited.closedBase);
    }

    static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }
}
