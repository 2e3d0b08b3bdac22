package dev.stampede.value.plan;

import java.util.Arrays;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Questions about a class's origin and supertypes. */
public final class Types {

    private static final Pattern KNOWN_LIBRARIES = Pattern.compile(
            "(org\\.springframework\\.(data|http|util)|com\\.google\\.common|tools\\.jackson|com\\.fasterxml|kotlin)\\..*");

    private Types() {}

    /** Returns whether a class is from a library whose transient fields hold only caches, or a collection's elements. */
    public static boolean isKnownLibrary(Class<?> type) {
        return KNOWN_LIBRARIES.matcher(type.getName()).matches();
    }

    /** Returns whether a class has its own version of one of {@code Object}'s public methods. */
    public static boolean overrides(Class<?> type, String method, Class<?>... parameters) {
        try {
            return type.getMethod(method, parameters).getDeclaringClass() != Object.class;
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }

    public static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }

    /** Goes by name, so that none of the supertypes has to be on the class path. */
    public static boolean inherits(@Nullable Class<?> type, Set<String> supertypes) {
        return type != null
                && (supertypes.contains(type.getName())
                        || inherits(type.getSuperclass(), supertypes)
                        || Arrays.stream(type.getInterfaces()).anyMatch(parent -> inherits(parent, supertypes)));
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
