package dev.stampede.spring.expression;

import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Finds the properties that a declared type has for SpEL, for the checks at start-up. */
final class DeclaredProperties {

    private DeclaredProperties() {}

    /** The declared type of a property, or null if {@code owner} declares none of that name. */
    static @Nullable ResolvableType propertyType(ResolvableType owner, String name) {
        Member member = property(owner.toClass(), name);
        if (member instanceof Method method) {
            return returnType(owner, method);
        }
        return member instanceof Field field ? ResolvableType.forField(field, owner) : null;
    }

    static ResolvableType returnType(ResolvableType owner, Method method) {
        return ResolvableType.forType(method.getGenericReturnType(), owner.as(method.getDeclaringClass()));
    }

    /** The error for a property that {@code type} lacks. */
    static SetupException missing(Attribute attribute, Class<?> type, String name) {
        Stream<String> getters = Arrays.stream(type.getMethods())
                .filter(method -> method.getParameterCount() == 0 && method.getReturnType() != void.class)
                .map(method -> StringUtils.uncapitalize(method.getName().replaceFirst("^(get|is)(?=[A-Z])", "")));
        List<String> names = Stream.concat(
                        getters, Arrays.stream(type.getFields()).map(Field::getName))
                .filter(found -> !List.of("class", "hashCode", "toString").contains(found))
                .distinct()
                .sorted()
                .toList();
        return attribute.invalid(
                "reads '" + name + "', which is no public property of " + type.getSimpleName(),
                "Use one of its properties: " + names + ".");
    }

    /** Returns the getter or the field that holds a property. */
    static @Nullable Member property(Class<?> type, String name) {
        boolean keepsCase = name.length() > 1 && Character.isUpperCase(name.charAt(1));
        List<String> suffixes = List.of(keepsCase ? name : StringUtils.capitalize(name), StringUtils.capitalize(name));
        for (String prefix : List.of("get", "is")) {
            for (String suffix : suffixes) {
                Method getter = method(type, prefix + suffix);
                if (getter != null
                        && (prefix.equals("get") || ClassUtils.isAssignable(Boolean.class, getter.getReturnType()))) {
                    return getter;
                }
            }
        }
        Method plain = method(type, name);
        return plain != null
                ? plain
                : Arrays.stream(type.getFields())
                        .filter(field -> field.getName().equals(name))
                        .findFirst()
                        .orElse(null);
    }

    /** Kotlin adds a hyphen and a hash to the name of a getter that returns a value class. */
    private static @Nullable Method method(Class<?> type, String name) {
        return Arrays.stream(type.getMethods())
                .filter(method ->
                        method.getName().equals(name) || method.getName().startsWith(name + "-"))
                .filter(method -> method.getParameterCount() == 0)
                .filter(method -> method.getReturnType() != void.class)
                .min(Comparator.comparing(Method::isBridge))
                .orElse(null);
    }

    /** Whether every value of this declared type has just the members that the type shows. */
    static boolean isClosed(Class<?> type) {
        // Kotlin mangles the names of members that involve a value class; only SpEL itself can match those.
        return Modifier.isFinal(type.getModifiers())
                && type != Class.class
                && Arrays.stream(type.getMethods())
                        .noneMatch(method -> method.getName().contains("-"));
    }
}
