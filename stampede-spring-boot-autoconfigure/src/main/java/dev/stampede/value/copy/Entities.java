package dev.stampede.value.copy;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Recognises JPA entities by the name of their annotation, so that JPA need not be on the class path. */
final class Entities {

    private static final ClassValue<Boolean> IS_ENTITY = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            Class<?> parent = type.getSuperclass();
            return Arrays.stream(type.getDeclaredAnnotations())
                            .anyMatch(each -> each.annotationType().getName().equals("jakarta.persistence.Entity"))
                    || (parent != null && get(parent));
        }
    };

    private Entities() {}

    static boolean isEntity(@Nullable Object value) {
        return value != null && IS_ENTITY.get(value.getClass());
    }
}
