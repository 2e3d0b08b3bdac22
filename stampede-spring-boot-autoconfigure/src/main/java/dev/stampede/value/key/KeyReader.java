package dev.stampede.value.key;

import static java.util.Objects.requireNonNull;

import dev.stampede.StampedeException;
import dev.stampede.value.plan.AdaptedPlan;
import dev.stampede.value.plan.PerClass;
import dev.stampede.value.plan.ViewPlan;
import java.lang.reflect.Array;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads the values of one class into keys. The reader is chosen once for each class. */
@FunctionalInterface
interface KeyReader {

    String FIX = "Set an explicit key that names the values which identify the call, such as key = \"#id\".";
    int MAX_DEPTH = 64;
    KeyNode NULL = new KeyNode("/null");

    PerClass<KeyReader> READERS = new PerClass<>(KeyReader::choose);

    /** Returns the key of a value whose own parts lie at {@code depth}. */
    Object key(Object value, int depth);

    static Object read(@Nullable Object value, int depth) {
        if (value instanceof Long || value instanceof String || value instanceof KeyNode || value instanceof UUID) {
            return value;
        } else if (value instanceof Integer number) {
            return number.longValue();
        } else if (value == null) {
            return NULL;
        } else if (depth > MAX_DEPTH) {
            throw refusal(value, "part of a cycle, or nested more than " + MAX_DEPTH + " deep");
        }
        return READERS.get(value.getClass()).key(value, depth + 1);
    }

    static StampedeException refusal(Object value, String reason) {
        return new StampedeException(
                value.getClass().getName() + " cannot be part of a key: it is " + reason + ". " + FIX);
    }

    /** The reader of a class whose values are never keys. */
    record Refusal(String reason) implements KeyReader {
        @Override
        public Object key(Object value, int depth) {
            throw refusal(value, reason);
        }
    }

    /** The reader of Hibernate's proxies and collections. A loaded one has the key of its entity or of a plain one. */
    record StandIn(AdaptedPlan plan) implements KeyReader {
        @Override
        public Object key(Object value, int depth) {
            return read(surrogate(plan, value), depth - 1);
        }
    }

    private static KeyReader choose(Class<?> type) {
        KeyReader scalar = KeyScalars.reader(type);
        if (scalar != null) {
            return scalar;
        }
        if (type == ViewPlan.Contents.class) {
            return (value, depth) -> {
                Object collection = ((ViewPlan.Contents) value).collection();
                return requireNonNull(container(collection.getClass())).key(collection, depth);
            };
        }
        AdaptedPlan adapted = AdaptedPlan.of(type);
        if (adapted != null && !KeyTypes.goesByFields(adapted)) {
            return adapted.type.getName().startsWith("org.hibernate.")
                    ? new StandIn(adapted)
                    : (value, depth) -> new KeyNode(adapted.type.getName(), read(surrogate(adapted, value), depth - 1));
        }
        String reason = KeyTypes.withoutContent(type);
        return reason != null ? new Refusal(reason) : KeyObjects.reader(type, container(type));
    }

    private static @Nullable Object surrogate(AdaptedPlan plan, Object value) {
        try {
            return plan.parts(value)[0];
        } catch (RuntimeException e) {
            throw refusal(value, "refused by its adapter (" + e.getClass().getName() + ")");
        }
    }

    private static @Nullable KeyReader container(Class<?> type) {
        if (Object[].class.isAssignableFrom(type)) {
            return (value, depth) -> new KeyNode("/list", readAll((Object[]) value, depth));
        } else if (type.isArray()) {
            return (value, depth) -> {
                Object[] boxed = new Object[Array.getLength(value)];
                Arrays.setAll(boxed, i -> Array.get(value, i));
                return new KeyNode("/list", readAll(boxed, depth));
            };
        } else if (Set.class.isAssignableFrom(type)) {
            return (value, depth) -> sorted("/set", type, (Set<?>) value, depth);
        } else if (Collection.class.isAssignableFrom(type)) {
            return (value, depth) -> new KeyNode("/list", readAll(((Collection<?>) value).toArray(), depth));
        } else if (Map.class.isAssignableFrom(type)) {
            return (value, depth) -> {
                List<Map.Entry<?, ?>> entries = new ArrayList<>();
                ((Map<?, ?>) value).forEach((key, mapped) -> entries.add(new AbstractMap.SimpleEntry<>(key, mapped)));
                return sorted("/map", type, entries, depth);
            };
        } else if (Map.Entry.class.isAssignableFrom(type)) {
            return (value, depth) -> {
                Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
                return new KeyNode("/entry", read(entry.getKey(), depth), read(entry.getValue(), depth));
            };
        } else if (type == Optional.class) {
            return (value, depth) -> new KeyNode("/optional", read(((Optional<?>) value).orElse(null), depth));
        }
        return null;
    }

    private static KeyNode sorted(String tag, Class<?> type, Collection<?> elements, int depth) {
        Object[] keys = readAll(elements.toArray(), depth);
        boolean hasOrder = keys.length > 1 && !KeyTypes.UNORDERED.contains(type);
        KeyNode inOrder = hasOrder ? new KeyNode("/ordered", keys.clone()) : null;
        Arrays.sort(keys, KeyNode.ORDER);
        return new KeyNode(tag, keys, inOrder);
    }

    private static Object[] readAll(@Nullable Object[] values, int depth) {
        Object[] keys = new Object[values.length];
        int weight = 0;
        for (int i = 0; i < keys.length; i++) {
            keys[i] = read(values[i], depth);
            weight = KeyNode.addWeight(weight, keys[i]);
        }
        return keys;
    }
}
