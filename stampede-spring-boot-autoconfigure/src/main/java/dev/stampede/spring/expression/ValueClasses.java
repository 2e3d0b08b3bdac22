package dev.stampede.spring.expression;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ReflectionUtils;

/**
 * Kotlin's value classes. The compiler passes one as the value that it wraps where it can, and in a box where it cannot,
 * as in a collection. Keys use the wrapped value, so that both forms of an id are one key.
 */
public final class ValueClasses {

    private static final ClassValue<Optional<Method>> UNBOX = new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
            return Optional.ofNullable(
                            KotlinDetector.isKotlinType(type) && KotlinDetector.isInlineClass(type)
                                    ? ReflectionUtils.findMethod(type, "unbox-impl")
                                    : null)
                    .filter(Method::trySetAccessible);
        }
    };

    private ValueClasses() {}

    /** Returns the value that a box wraps, and any other value as it is. */
    public static @Nullable Object unbox(@Nullable Object value) {
        return value != null && isBox(value)
                ? ReflectionUtils.invokeMethod(UNBOX.get(value.getClass()).orElseThrow(), value)
                : value;
    }

    /** As {@link #unbox}, and also for the parts of a key that is a list or an array. */
    public static @Nullable Object unboxParts(@Nullable Object key) {
        List<?> parts = KeyType.partsOf(key);
        return parts != null && hasBox(parts)
                ? parts.stream().map(ValueClasses::unbox).toList()
                : unbox(key);
    }

    /** Returns the types that {@link #unboxParts} takes out of a key, by position, or null if it takes out none. */
    static @Nullable Object boxes(@Nullable Object key) {
        List<?> parts = KeyType.partsOf(key);
        if (parts == null) {
            return key != null && isBox(key) ? key.getClass().getName() : null;
        }
        return hasBox(parts) ? parts.stream().map(ValueClasses::boxes).toList() : null;
    }

    private static boolean hasBox(List<?> parts) {
        for (Object part : parts) {
            if (part != null && isBox(part)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isBox(Object value) {
        return !(value instanceof Long || value instanceof String) && isValueClass(value.getClass());
    }

    static boolean isValueClass(Class<?> type) {
        return KotlinDetector.isKotlinPresent() && UNBOX.get(type).isPresent();
    }

    /** Returns the type that a value class wraps, and any other type as it is. */
    static Class<?> unboxed(Class<?> type) {
        return isValueClass(type) ? UNBOX.get(type).orElseThrow().getReturnType() : type;
    }
}
