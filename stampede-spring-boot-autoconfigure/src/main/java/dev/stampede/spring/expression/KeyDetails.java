package dev.stampede.spring.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds what a method can see in a key's value although the key leaves it out: an order, or a value class's type. */
final class KeyDetails {

    /** The sets and maps whose order no method can rely on. */
    private static final Set<Class<?>> UNORDERED = Set.of(
            HashSet.class,
            HashMap.class,
            ConcurrentHashMap.class,
            ConcurrentHashMap.KeySetView.class,
            Set.of(1, 2).getClass(),
            Set.of(1, 2, 3).getClass(),
            Map.of(1, 1, 2, 2).getClass());

    private KeyDetails() {}

    /** Returns the details of a value that has given a key, and so has no cycle; or null if there are none. */
    static @Nullable Object of(@Nullable Object value) {
        if (value == null || value instanceof Long || value instanceof String) {
            return null;
        }
        List<?> parts = parts(value);
        if (parts != null) {
            return ofParts(parts);
        }
        Set<?> members = value instanceof Map<?, ?> map ? map.keySet() : value instanceof Set<?> set ? set : null;
        if (members != null) {
            return members.size() < 2 || UNORDERED.contains(value.getClass()) ? null : new ArrayList<>(members);
        }
        return ValueClasses.isBox(value) ? value.getClass().getName() : null;
    }

    /** Returns the elements of a list or an array of objects, and null for any other value. */
    static @Nullable List<?> parts(@Nullable Object value) {
        return value instanceof Object[] array ? Arrays.asList(array) : value instanceof List<?> list ? list : null;
    }

    private static @Nullable Object ofParts(List<?> parts) {
        Map<Integer, Object> byPosition = null;
        int position = 0;
        for (Object part : parts) {
            Object details = of(part);
            if (details != null) {
                byPosition = byPosition == null ? new HashMap<>() : byPosition;
                byPosition.put(position, details);
            }
            position++;
        }
        return byPosition;
    }
}
