package dev.stampede.value.key;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.reflect.Array;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.Spliterator;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The readers of arrays, collections, maps and their kin, which go by their elements and not by their class. */
final class KeyContainers {

    /** The sets and maps whose order no method can rely on. */
    private static final Set<Class<?>> UNORDERED = Set.of(
            HashSet.class,
            HashMap.class,
            ConcurrentHashMap.class,
            ConcurrentHashMap.KeySetView.class,
            Set.of(1, 2).getClass(),
            Set.of(1, 2, 3).getClass(),
            Map.of(1, 1, 2, 2).getClass());

    private KeyContainers() {}

    /** Returns null if the class is no container. */
    static @Nullable KeyReader reader(Class<?> type, KeyReader parts) {
        if (Object[].class.isAssignableFrom(type)) {
            return (value, depth) -> new KeyNode("/list", parts.keys((Object[]) value, depth));
        } else if (type == byte[].class) {
            return (value, depth) -> new KeyNode(type.getName(), new String((byte[]) value, ISO_8859_1));
        } else if (type.isArray()) {
            return (value, depth) -> {
                Object[] boxed = new Object[Array.getLength(value)];
                Arrays.setAll(boxed, i -> Array.get(value, i));
                return new KeyNode("/list", parts.keys(boxed, depth));
            };
        } else if (Set.class.isAssignableFrom(type)) {
            return (value, depth) -> sorted("/set", type, (Set<?>) value, parts.keys(elements(value), depth));
        } else if (Collection.class.isAssignableFrom(type)) {
            return (value, depth) -> new KeyNode("/list", parts.keys(elements(value), depth));
        } else if (Map.class.isAssignableFrom(type)) {
            return (value, depth) -> {
                List<Map.Entry<?, ?>> entries = new ArrayList<>();
                ((Map<?, ?>) value).forEach((key, mapped) -> entries.add(new AbstractMap.SimpleEntry<>(key, mapped)));
                return sorted("/map", type, ((Map<?, ?>) value).keySet(), parts.keys(entries.toArray(), depth));
            };
        } else if (Map.Entry.class.isAssignableFrom(type)) {
            return (value, depth) -> {
                Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
                return new KeyNode("/entry", parts.keys(new Object[] {entry.getKey(), entry.getValue()}, depth));
            };
        } else if (type == Optional.class) {
            return (value, depth) ->
                    new KeyNode("/optional", parts.keys(new Object[] {((Optional<?>) value).orElse(null)}, depth));
        }
        return null;
    }

    /** A multiset or a range can have far more elements than it takes memory for, so the limit is checked first. */
    private static Object[] elements(Object collection) {
        KeyNode.requireWithinLimit(28L * ((Collection<?>) collection).size());
        return ((Collection<?>) collection).toArray();
    }

    private static KeyNode sorted(String tag, Class<?> type, Set<?> members, Object[] keys) {
        boolean hasOrder = !UNORDERED.contains(type);
        KeyNode inOrder = hasOrder && keys.length > 1 ? new KeyNode("/ordered", keys.clone()) : null;
        Arrays.sort(keys, KeyNode.ORDER);
        return KeyNode.of(tag, keys, inOrder, hasOrder && hasComparator(members));
    }

    /** A comparator may take different members for one. Unlike a cast, the spliterator sees through a view. */
    private static boolean hasComparator(Set<?> members) {
        Spliterator<?> order = members.spliterator();
        return order.hasCharacteristics(Spliterator.SORTED) && order.getComparator() != null;
    }
}
