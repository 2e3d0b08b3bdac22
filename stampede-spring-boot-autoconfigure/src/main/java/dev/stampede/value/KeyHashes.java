package dev.stampede.value;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

/**
 * Tells a bean's cached hash code from data with a similar name. A hash code may differ between JVMs, as an enum's
 * does, so in a key it would make one instance's eviction miss the others. The bean itself is asked, through a twin.
 */
final class KeyHashes {

    private static final Set<Class<?>> HOLDERS = Set.of(int.class, Integer.class, boolean.class);

    private final List<Field> all;
    private final List<Field> content;
    private final Constructor<?> allocator;

    KeyHashes(Class<?> type, List<Field> fields) {
        all = fields;
        content = fields.stream().filter(field -> !isSuspect(field)).toList();
        try {
            allocator = new Members(type).allocator(Object.class.getConstructor());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static boolean isSuspect(Field field) {
        return !field.getDeclaringClass().isRecord()
                && HOLDERS.contains(field.getType())
                && field.getName().matches("(?i).*hash.*");
    }

    /**
     * Returns whether a suspect adds nothing to the other fields. Call it after the content was read, which shows that
     * {@code hashCode} meets no cycle and loads nothing.
     */
    boolean isRedundant(Object value, Field suspect) {
        try {
            int hash = value.hashCode();
            Object held = suspect.get(value);
            // A cache fills itself again in a twin that has only the content.
            Object blank = twin(value, content);
            Object unset = suspect.get(blank);
            int unused = blank.hashCode();
            if (!Objects.equals(held, unset) && Objects.equals(held, suspect.get(blank))) {
                return true;
            }
            if (!Integer.valueOf(hash).equals(held)) {
                return false;
            }
            Object other = twin(value, all);
            int otherHash = hash == 1 ? 2 : 1;
            suspect.set(other, otherHash);
            if (other.hashCode() != otherHash) {
                return false;
            }
            if (value.equals(other) && other.equals(value)) {
                return true;
            }
        } catch (ReflectiveOperationException | RuntimeException e) {
            return false; // Its methods need more than its content, so nothing is shown.
        }
        // hashCode returns the field and equals compares it. Data must stay in, and a constructor's hash must not.
        if (!content.stream().map(Field::getType).allMatch(KeyHashes::hashesAlikeEverywhere)) {
            throw KeyReader.refusal(
                    value,
                    "holding a hash code that may differ between JVMs, in the non-transient field "
                            + suspect.getName());
        }
        return false;
    }

    private Object twin(Object value, List<Field> fields) throws ReflectiveOperationException {
        Object twin = allocator.newInstance();
        for (Field field : fields) {
            field.set(twin, field.get(value));
        }
        return twin;
    }

    private static boolean hashesAlikeEverywhere(Class<?> type) {
        return type.isPrimitive() || type == String.class || type == UUID.class || type.getSuperclass() == Number.class;
    }
}
