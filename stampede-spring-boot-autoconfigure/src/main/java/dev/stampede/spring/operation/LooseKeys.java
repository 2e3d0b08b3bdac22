package dev.stampede.spring.operation;

import dev.stampede.StampedeException;
import dev.stampede.value.key.Keys;
import dev.stampede.value.plan.AdaptedPlan;
import dev.stampede.value.plan.Fields;
import dev.stampede.value.plan.PerClass;
import dev.stampede.value.plan.Types;
import java.lang.reflect.Field;
import java.net.URI;
import java.net.URL;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.Spliterator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;

/**
 * Finds the <em>loose</em> keys: those that may equal a key with other content, so that evicting by content would miss
 * entries. An object of the application is loose unless it is {@linkplain EqualsReader plainly compared} field by field.
 */
public final class LooseKeys {

    private static final PerClass<Predicate<Object>> TESTS = new PerClass<>(LooseKeys::testOf);

    /** These go by all their fields, in forms that are not recognised. */
    private static final Pattern KNOWN_EXACT = Pattern.compile("org\\.joda\\.time\\..*|org\\.springframework\\."
            + "(cache\\.interceptor\\.SimpleKey|data\\.domain\\..*|security\\.acls\\.domain\\.ObjectIdentityImpl)");

    /** A URI's {@code equals} ignores the case of its scheme, host and escapes. This finds the unusual case. */
    private static final Pattern UNUSUAL_CASE = Pattern.compile("^[^/]*(//[^/]*)?[A-Z]|%.?[a-f]");

    private static final Set<String> HIBERNATE_PROXY = Set.of("org.hibernate.proxy.HibernateProxy");

    private LooseKeys() {}

    /** Returns whether a value is loose or holds one that is. It must have given a key, and so have no cycle. */
    public static boolean isLoose(@Nullable Object value) {
        return value != null
                && !(value instanceof Long || value instanceof String)
                && TESTS.get(value.getClass()).test(value);
    }

    /**
     * Returns the key that evicts a value's entries.
     *
     * @throws UncacheableException if no one key is sure to reach them all, so that the whole name has to go
     */
    public static Object evictionKey(@Nullable Object value) {
        Object key;
        try {
            key = Keys.of(value);
        } catch (StampedeException noKey) {
            throw new UncacheableException(String.valueOf(noKey.getMessage()));
        }
        requireExact(value);
        return key;
    }

    /** Throws an {@link UncacheableException} if a value is loose. */
    static void requireExact(@Nullable Object value) {
        if (isLoose(value)) {
            throw new UncacheableException("its key may equal one with other content. For all methods of the name, use"
                    + " an id, as in key = \"#user.id\", or a record without an equals of its own.");
        }
    }

    private static Predicate<Object> testOf(Class<?> type) {
        if (type.getName().startsWith("org.hibernate.") || Types.inherits(type, HIBERNATE_PROXY)) {
            return value -> true; // A look inside would load a lazy collection.
        } else if (Enum.class.isAssignableFrom(type) || type.getPackageName().equals(Keys.class.getPackageName())) {
            return value -> false; // The value is a constant, or a key already.
        }
        Predicate<Object> ofElements = type.isRecord() ? null : testOfElements(type);
        if (ofElements != null) {
            // The key of an application's own collection may hold its fields, which an inherited equals ignores.
            boolean hasFields = !Types.isKnownLibrary(type)
                    && Fields.of(type).list().stream()
                            .anyMatch(field -> !Fields.isTransient(field) && !field.isSynthetic());
            return hasFields ? value -> true : ofElements;
        }
        AdaptedPlan adapted = AdaptedPlan.of(type);
        if (adapted != null) {
            return value -> isLoose(adapted.parts(value)[0]);
        } else if (type == URI.class) {
            return value -> UNUSUAL_CASE.matcher(value.toString()).find();
        } else if (Types.isJdk(type)) {
            // A URL equals those of other hosts at its address, and each kind of SQL date equals a plain one.
            boolean loose = type == URL.class || type.getSuperclass() == Date.class;
            return value -> loose;
        }
        return testOfFields(type);
    }

    private static @Nullable Predicate<Object> testOfElements(Class<?> type) {
        if (Object[].class.isAssignableFrom(type)) {
            return value -> anyIsLoose(Arrays.asList((Object[]) value));
        } else if (Collection.class.isAssignableFrom(type)) {
            return value -> hasComparator((Collection<?>) value) || anyIsLoose((Collection<?>) value);
        } else if (Map.class.isAssignableFrom(type)) {
            return value -> hasComparator(((Map<?, ?>) value).keySet()) || anyIsLoose(((Map<?, ?>) value).entrySet());
        } else if (Map.Entry.class.isAssignableFrom(type)) {
            return value ->
                    isLoose(((Map.Entry<?, ?>) value).getKey()) || isLoose(((Map.Entry<?, ?>) value).getValue());
        }
        return type == Optional.class ? value -> isLoose(((Optional<?>) value).orElse(null)) : null;
    }

    private static Predicate<Object> testOfFields(Class<?> type) {
        // An eviction reaches every value of a transient field.
        List<Field> fields = Fields.of(type).list().stream()
                .filter(field -> !Fields.isTransient(field))
                .toList();
        boolean knownExact = KNOWN_EXACT.matcher(type.getName()).matches()
                || (KotlinDetector.isKotlinType(type) && KotlinDetector.isInlineClass(type));
        if (!knownExact && !EqualsReader.comparesExactly(type, fields)) {
            return value -> true;
        }
        Function<Object, @Nullable Object[]> parts = Fields.reader(
                fields.stream().filter(field -> !field.getType().isPrimitive()).toList());
        return value -> anyIsLoose(Arrays.asList(parts.apply(value)));
    }

    /** Unlike a cast, the spliterator also sees through an unmodifiable view. */
    private static boolean hasComparator(Collection<?> members) {
        Spliterator<?> order = members.spliterator();
        return order.hasCharacteristics(Spliterator.SORTED) && order.getComparator() != null;
    }

    private static boolean anyIsLoose(Collection<?> parts) {
        for (Object part : parts) {
            if (isLoose(part)) {
                return true;
            }
        }
        return false;
    }
}
