package dev.stampede.spring.cache;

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
import java.util.Spliterator;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.core.KotlinDetector;

/**
 * Finds the keys that Spring may take for a key with other content, so that evicting by content would miss entries. An
 * object of the application is loose unless it is {@linkplain EqualsReader plainly compared} field by field.
 */
final class LooseKeys {

    private static final PerClass<Predicate<Object>> TESTS = new PerClass<>(LooseKeys::testOf);

    private LooseKeys() {}

    /** Returns whether a value is loose or holds one that is. It must have given a key, and so have no cycle. */
    static boolean isLoose(@Nullable Object value) {
        return value != null
                && !(value instanceof Long || value instanceof String)
                && TESTS.get(value.getClass()).test(value);
    }

    private static Predicate<Object> testOf(Class<?> type) {
        if (type.getName().startsWith("org.hibernate.")) {
            return value -> true; // A look inside would load a lazy collection.
        } else if (Object[].class.isAssignableFrom(type)) {
            return value -> anyIsLoose(Arrays.asList((Object[]) value));
        } else if (Collection.class.isAssignableFrom(type)) {
            return value -> hasComparator((Collection<?>) value) || anyIsLoose((Collection<?>) value);
        } else if (Map.class.isAssignableFrom(type)) {
            return value -> hasComparator(((Map<?, ?>) value).keySet()) || anyIsLoose(((Map<?, ?>) value).entrySet());
        } else if (Map.Entry.class.isAssignableFrom(type)) {
            return value ->
                    isLoose(((Map.Entry<?, ?>) value).getKey()) || isLoose(((Map.Entry<?, ?>) value).getValue());
        } else if (type == Optional.class) {
            return value -> isLoose(((Optional<?>) value).orElse(null));
        } else if (Types.isJdk(type) || Enum.class.isAssignableFrom(type)) {
            // A host name ignores case, and each kind of SQL date equals a plain one.
            boolean loose = type == URI.class || type == URL.class || type.getSuperclass() == Date.class;
            return value -> loose;
        }
        return testOfFields(type);
    }

    private static Predicate<Object> testOfFields(Class<?> type) {
        List<Field> fields = Fields.of(type).list().stream()
                .filter(field -> !Fields.isTransient(field))
                .toList();
        // Spring's own keys, pages and sorts go by all their fields, in forms that are not recognised.
        boolean trusted = type == SimpleKey.class
                || type.getPackageName().equals("org.springframework.data.domain")
                || (KotlinDetector.isKotlinType(type) && KotlinDetector.isInlineClass(type));
        if (!trusted && !EqualsReader.comparesExactly(type, fields)) {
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
