package dev.stampede.value.key;

import dev.stampede.value.plan.Allocators;
import dev.stampede.value.plan.CachedHashes;
import dev.stampede.value.plan.Fields;
import dev.stampede.value.plan.Types;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Adds the transient fields that a class's {@code equals} depends on to the {@linkplain Keys#variant variant} of a key.
 * Such a field is data, and any other is taken for a cache. The class itself is asked, through twins that lack a field.
 *
 * @param plain reads the key, which has no transient field
 */
record TransientFields(KeyReader plain, List<Field> transients, List<Field> others, CachedHashes hashes)
        implements KeyReader {

    /** Returns {@code plain} itself if the class has no transient field or no {@code equals} of its own. */
    static KeyReader addTo(KeyReader plain, Class<?> type, Fields fields) {
        // A lazy value is never final. It is tried first, so that what it is computed from remains.
        List<Field> transients = fields.list().stream()
                .filter(field -> Fields.isTransient(field) && !Fields.isEnhancement(field))
                .sorted(Comparator.comparing(field -> Modifier.isFinal(field.getModifiers())))
                .toList();
        List<Field> others = fields.list().stream()
                .filter(field -> !Fields.isTransient(field))
                .toList();
        return transients.isEmpty() || Types.isJdk(KeyObjects.ownerOfEquals(type))
                ? plain
                : new TransientFields(plain, transients, others, new CachedHashes(type, others));
    }

    @Override
    public Object key(Object value, int depth) {
        KeyNode key = (KeyNode) plain.key(value, depth);
        List<Field> compared = compared(value);
        if (compared.isEmpty()) {
            return key;
        }
        List<Object> parts = new ArrayList<>(List.of(key));
        for (Field field : compared) {
            parts.add(new KeyNode("/field", field.getName(), KeyReader.read(Fields.get(field, value), depth)));
        }
        return new KeyNode(key.tag, key.parts, new KeyNode("/transient", parts.toArray()));
    }

    private List<Field> compared(Object value) {
        List<Field> kept = new ArrayList<>(transients);
        kept.removeIf(field -> Objects.equals(Fields.unset(field), Fields.get(field, value)));
        if (kept.isEmpty()) {
            return kept;
        } else if (value instanceof List || value instanceof Set || value instanceof Map) {
            // A twin would lack the elements. An equals that looks no further than them compares no field.
            return KeyObjects.equalsPlainCopy(value) ? List.of() : kept;
        }
        Object whole = twin(value, kept);
        // Most often they are all caches, which one comparison shows.
        if (kept.stream().noneMatch(field -> isLazy(field, value)) && areEqual(whole, twin(value, List.of()))) {
            return List.of();
        }
        for (Field field : List.copyOf(kept)) {
            List<Field> rest =
                    kept.stream().filter(other -> !other.equals(field)).toList();
            if (!isLazy(field, value) && areEqual(whole, twin(value, rest))) {
                kept.remove(field);
            }
        }
        // An equals may compare a stored hash code as a shortcut.
        kept.removeIf(field -> hashes.isUnportable(whole, field));
        return kept;
    }

    /** Leaves out Hibernate's proxies and collections, which {@code equals} would load. */
    private Object twin(Object value, List<Field> someTransients) {
        Stream<Field> fields = Stream.concat(others.stream(), someTransients.stream());
        return Allocators.twin(
                value, fields.filter(field -> !isLazy(field, value)).toList());
    }

    private static boolean isLazy(Field field, Object owner) {
        Object held = Fields.get(field, owner);
        return held != null && READERS.get(held.getClass()) instanceof StandIn;
    }

    private static boolean areEqual(Object one, Object other) {
        try {
            return one.equals(other) && other.equals(one);
        } catch (RuntimeException needsTheField) {
            return false;
        }
    }
}
