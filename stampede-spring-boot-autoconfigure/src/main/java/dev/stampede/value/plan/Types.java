package dev.stampede.value.plan;

import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Questions about a class's origin and supertypes. */
public final class Types {

    private Types() {}

    public static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }

    /** Returns the nearest class of the JDK that a class is or extends. */
    static Class<?> jdkBase(Class<?> type) {
        return isJdk(type) ? type : jdkBase(type.getSuperclass());
    }

    /** Goes by name, so that none of the supertypes has to be on the class path. */
    public static boolean inherits(@Nullable Class<?> type, Set<String> supertypes) {
        return type != null
                && (supertypes.contains(type.getName())
                        || inherits(type.getSuperclass(), supertypes)
                        || Arrays.stream(type.getInterfaces()).anyMatch(parent -> inherits(parent, supertypes)));
    }

    static boolean isEntity(@Nullable Class<?> type) {
        return type != null
                && !isJdk(type)
                && (type.getName().equals("org.hibernate.proxy.HibernateProxy")
                        || Arrays.stream(type.getDeclaredAnnotations())
                                .anyMatch(
                                        each -> each.annotationType().getName().equals("jakarta.persistence.Entity"))
                        || isEntity(type.getSuperclass()));
    }

    /** Returns the bytes that a field or an array element of this type takes. */
    static int width(Class<?> type) {
        if (type == long.class || type == double.class) {
            return 8;
        } else if (type == short.class || type == char.class) {
            return 2;
        }
        return type == byte.class || type == boolean.class ? 1 : 4;
    }
}
