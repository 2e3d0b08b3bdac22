package dev.stampede.value.key;

import dev.stampede.value.plan.AdaptedPlan;
import dev.stampede.value.plan.CachedHashes;
import dev.stampede.value.plan.Fields;
import dev.stampede.value.plan.Types;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The readers of records and beans. */
final class KeyObjects {

    private static final KeyNode DERIVED = new KeyNode("/derived");

    private KeyObjects() {}

    /** {@code container} reads the elements, if the class is an array, collection or the like. */
    static KeyReader reader(Class<?> type, @Nullable KeyReader container) {
        Fields fields = Fields.of(type);
        if (container != null && !type.isRecord()) {
            KeyReader reader = withOwnState(type, fields, container);
            // A multiset equals no plain copy, and Guava's collections keep only their elements in transient fields.
            boolean mayHaveMore =
                    Stream.of(List.class, Set.class, Map.class).anyMatch(kind -> kind.isAssignableFrom(type))
                            && AdaptedPlan.of(type) == null;
            return mayHaveMore ? TransientFields.addTo(reader, type, fields) : reader;
        }
        if (Proxy.isProxyClass(type) || Types.inherits(type, Set.of("org.springframework.cglib.proxy.Factory"))) {
            return new KeyReader.Refusal("a proxy, which hides its content");
        }
        if (fields.closedBase() != null) {
            return new KeyReader.Refusal("closed to reflection, so its content cannot be read");
        }
        if (fields.list().stream().anyMatch(KeyObjects::hidesContent)) {
            return new KeyReader.Refusal("serialized by hand from transient fields, which keys leave out");
        }
        List<Field> content = content(fields, true);
        return !content.isEmpty() || isStateless(type, fields)
                ? TransientFields.addTo(byFields(type, content), type, fields)
                : new KeyReader.Refusal("known only by identity");
    }

    /** Adds a container's own fields to its elements, unless they merely store them. */
    private static KeyReader withOwnState(Class<?> type, Fields fields, KeyReader container) {
        List<Field> own = content(fields, false);
        if (own.isEmpty()) {
            return container;
        }
        // A subclass of ArrayList or HashMap stores its elements there.
        Class<?> base = fields.closedBase();
        boolean extended = base != null && !Modifier.isAbstract(base.getModifiers());
        KeyReader state = byFields(type, own);
        return (value, depth) -> {
            Object elements = container.key(value, depth);
            return !extended && equalsPlainCopy(value)
                    ? elements
                    : new KeyNode("/extended", elements, state.key(value, depth));
        };
    }

    @SuppressWarnings("UndefinedEquals") // Whether the class defines equals by its elements is the question.
    static boolean equalsPlainCopy(Object container) {
        if (container instanceof Set<?> set) {
            return container.equals(new HashSet<>(set));
        } else if (container instanceof Collection<?> collection) {
            return container.equals(new ArrayList<>(collection));
        } else if (container instanceof Map<?, ?> map) {
            return container.equals(new HashMap<>(map));
        }
        return container.equals(new AbstractMap.SimpleEntry<>((Map.Entry<?, ?>) container));
    }

    /** A class that serializes itself by hand, as collection libraries do, may keep its content in transient fields. */
    private static boolean hidesContent(Field field) {
        return Fields.isTransient(field)
                && Arrays.stream(field.getDeclaringClass().getDeclaredMethods())
                        .anyMatch(method -> method.getName().equals("writeObject"));
    }

    /** A {@code MediaType} would have another key once it has been logged. */
    private static boolean isCachedText(Field field) {
        return field.getDeclaringClass().getName().startsWith("org.springframework.")
                && field.getName().equals("toStringValue");
    }

    private static List<Field> content(Fields fields, boolean withSynthetic) {
        return fields.list().stream()
                .filter(field -> !Fields.isTransient(field) && !isCachedText(field))
                .filter(field -> withSynthetic || !field.isSynthetic())
                .sorted(Comparator.comparing(CachedHashes::isSuspect))
                .toList();
    }

    private static KeyReader byFields(Class<?> type, List<Field> list) {
        // With the names in the tag, a version of the class with other fields has other keys.
        String tag = list.stream().map(Field::getName).collect(Collectors.joining(",", type.getName() + "(", ")"));
        int firstSuspect = (int)
                list.stream().filter(field -> !CachedHashes.isSuspect(field)).count();
        CachedHashes hashes = firstSuspect < list.size() ? new CachedHashes(type, list) : null;
        Function<Object, @Nullable Object[]> reader = Fields.reader(list);
        return (value, depth) -> {
            @Nullable Object[] parts = reader.apply(value);
            for (int i = 0; i < parts.length; i++) {
                parts[i] = hashes != null
                                && i >= firstSuspect
                                && hashes.isRedundant(value, list.get(i), why -> KeyReader.refusal(value, why))
                        ? DERIVED
                        : KeyReader.read(parts[i], depth);
            }
            return new KeyNode(tag, parts);
        };
    }

    /** Returns the class that declares this one's {@code equals}. */
    static Class<?> ownerOfEquals(Class<?> type) {
        try {
            return type.getMethod("equals", Object.class).getDeclaringClass();
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Whether all instances are one value: a record, a singleton or a class with its own equals, without fields. */
    private static boolean isStateless(Class<?> type, Fields fields) {
        return fields.list().isEmpty()
                && !Types.isJdk(type)
                && (ownerOfEquals(type) != Object.class
                        || Arrays.stream(type.getDeclaredFields())
                                .anyMatch(field -> field.getType() != Object.class
                                        && field.getType().isAssignableFrom(type)));
    }
}
