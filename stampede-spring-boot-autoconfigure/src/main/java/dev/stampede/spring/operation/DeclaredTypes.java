package dev.stampede.spring.operation;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Small facts about declared types and the values of them. */
public final class DeclaredTypes {

    /** Ends the descent into types that mention themselves, such as {@code Enum<E extends Enum<E>>}. */
    private static final int DEEPEST = 8;

    private DeclaredTypes() {}

    /** Returns the type with its variables and wildcards replaced by what they stand for. */
    public static ResolvableType concrete(ResolvableType type) {
        return concrete(type, DEEPEST);
    }

    /** Returns what {@code #result} stands for: the content of an {@code Optional}, as with {@code @Cacheable}. */
    public static ResolvableType content(ResolvableType type) {
        return type.resolve() == Optional.class ? type.getGeneric(0) : type;
    }

    public static @Nullable Object content(@Nullable Object value) {
        return value instanceof Optional<?> optional ? optional.orElse(null) : value;
    }

    /** Returns true for the common types whose values plainly cannot change. */
    public static boolean isImmutable(Class<?> type) {
        return ClassUtils.isPrimitiveOrWrapper(type) || type == String.class || type == UUID.class || type.isEnum();
    }

    /** Returns how many of a method's arguments, from the first, its caller might change. A continuation is none. */
    public static int mutableArguments(Method method) {
        int declared = method.getParameterCount() - (KotlinDetector.isSuspendingFunction(method) ? 1 : 0);
        boolean immutable =
                Arrays.stream(method.getParameterTypes()).limit(declared).allMatch(DeclaredTypes::isImmutable);
        return immutable ? 0 : declared;
    }

    private static ResolvableType concrete(ResolvableType type, int depth) {
        Class<?> raw = type.toClass();
        ResolvableType[] generics = type.getGenerics();
        if (depth == 0 || generics.length == 0 || generics.length != raw.getTypeParameters().length) {
            return ResolvableType.forClass(raw);
        }
        return ResolvableType.forClassWithGenerics(
                raw,
                Arrays.stream(generics)
                        .map(generic -> concrete(generic, depth - 1))
                        .toArray(ResolvableType[]::new));
    }
}
