package dev.stampede.value.plan;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells a bean's cached hash code from data with a similar name. A hash code may differ between JVMs, as an enum's
 * does: in a key it would make one instance's eviction miss the others, and in a value it would hide the bean in a map.
 * The bean itself is asked, through a twin.
 */
public final class CachedHashes {

    /** Matches {@code hash} and {@code cachedHashCode}, but not {@code hashtagId}. */
    private static final Pattern WORD = Pattern.compile("[Hh]ash(code)?(?![a-z]|Tag)");

    private static final Set<Class<?>> HOLDERS = Set.of(int.class, Integer.class, boolean.class);

    private final List<Field> all;
    private final List<Field> content;
    private final List<Field> contentAndTransients;

    public CachedHashes(Class<?> type, List<Field> fields) {
        all = fields;
        content = fields.stream().filter(field -> !isSuspect(field)).toList();
        contentAndTransients = Fields.of(type).list().stream()
                .filter(field -> !isSuspect(field) && !Fields.isEnhancement(field))
                .toList();
    }

    public static boolean isSuspect(Field field) {
        return !field.getDeclaringClass().isRecord()
                && HOLDERS.contains(field.getType())
                && field.getName().toLowerCase(Locale.ROOT).contains("hash");
    }

    /**
     * Returns whether a suspect adds nothing to the other fields. Call it after the content was read, which shows that
     * {@code hashCode} meets no cycle.
     */
    public boolean isRedundant(Object value, Field suspect, Function<String, RuntimeException> refusal) {
        try {
            int hash = value.hashCode();
            Object held = suspect.get(value);
            if (refills(value, suspect, content)) {
                return true;
            }
            if (!Integer.valueOf(hash).equals(held)) {
                return false;
            }
            Object other = Allocators.twin(value, all);
            int otherHash = hash == 1 ? 2 : 1;
            suspect.set(other, otherHash);
            if (other.hashCode() != otherHash) {
                return false;
            }
            if (value.equals(other) && other.equals(value)) {
                return true;
            }
            // A lazy hash code may need a transient field, as that of a MediaType needs its charset.
            if (mayDiffer(suspect) && refills(value, suspect, contentAndTransients)) {
                return true;
            }
        } catch (ReflectiveOperationException | RuntimeException e) {
            return false; // Its methods need more than its content, so nothing is shown.
        }
        // hashCode returns the field and equals compares it. Data must stay in, and a constructor's hash must not.
        if (mayDiffer(suspect)) {
            throw refusal.apply("holding a hash code that may differ between JVMs, in the non-transient field "
                    + suspect.getName());
        }
        return false;
    }

    /** Returns an object's parts without its cached hash codes. Its fields are the parts from {@code offset} on. */
    public @Nullable Object[] forAnotherJvm(Object value, @Nullable Object[] parts, int offset) {
        @Nullable Object[] portable = parts.clone();
        for (int i = 0; i < all.size(); i++) {
            portable[offset + i] = isSuspect(all.get(i)) ? forAnotherJvm(value, all.get(i)) : parts[offset + i];
        }
        return portable;
    }

    /** Returns what another JVM should find in a suspect: nothing, if it fills itself again. */
    private @Nullable Object forAnotherJvm(Object value, Field suspect) {
        Object held = Fields.get(suspect, value);
        Object unset = Fields.unset(suspect);
        try {
            if (Objects.equals(held, unset) || refills(value, suspect, content)) {
                return unset;
            }
        } catch (RuntimeException | StackOverflowError e) {
            // Its hashCode cannot do without the field, which is therefore no lazy cache.
        }
        if (isUnportable(value, suspect)) {
            throw new Refusal("holds a hash code that may differ between JVMs, in the field " + suspect.getName()
                    + ". Compute it lazily");
        }
        return held;
    }

    /** Returns whether a field holds its object's hash code, and that may be another in another JVM. */
    public boolean isUnportable(Object value, Field field) {
        try {
            return isSuspect(field) && mayDiffer(field) && Objects.equals(value.hashCode(), Fields.get(field, value));
        } catch (RuntimeException | StackOverflowError e) {
            return false; // Its hashCode does not just return the field.
        }
    }

    /** A cache fills itself again in a twin that has only these other fields. */
    private boolean refills(Object value, Field suspect, List<Field> others) {
        Object held = Fields.get(suspect, value);
        Object blank = Allocators.twin(value, others);
        int unused = blank.hashCode();
        return !Objects.equals(held, Fields.unset(suspect)) && Objects.equals(held, Fields.get(suspect, blank));
    }

    /** Returns whether a suspect that {@code hashCode} returns may have another value in another JVM. */
    private boolean mayDiffer(Field suspect) {
        return WORD.matcher(suspect.getName()).find()
                && !content.stream().map(Field::getType).allMatch(CachedHashes::holdsOnlyPortableHashes);
    }

    private static boolean holdsOnlyPortableHashes(Class<?> type) {
        return type.isPrimitive() || type == String.class || type == UUID.class || type.getSuperclass() == Number.class;
    }
}
