package dev.stampede.spring.expression;

import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.expression.spel.support.ReflectivePropertyAccessor;

/** Asks SpEL which properties a declared type has, for the checks at start-up. SpEL tells only its subclasses. */
final class DeclaredProperties extends ReflectivePropertyAccessor {

    private static final DeclaredProperties SPEL = new DeclaredProperties();

    private DeclaredProperties() {}

    /** The declared type of a property, or null if {@code owner} declares none of that name. */
    static @Nullable ResolvableType propertyType(ResolvableType owner, String name) {
        Method getter = SPEL.findGetterForProperty(name, owner.toClass(), false);
        if (getter != null) {
            return returnType(owner, getter);
        }
        Field field = SPEL.findField(name, owner.toClass(), false);
        return field == null ? null : ResolvableType.forField(field, owner);
    }

    static ResolvableType returnType(ResolvableType owner, Method method) {
        return ResolvableType.forType(method.getGenericReturnType(), owner.as(method.getDeclaringClass()));
    }

    /** The error for a property that {@code type} lacks. */
    static SetupException missing(Attribute attribute, Class<?> type, String name) {
        return attribute.invalid(
                "reads '" + name + "', which is no public property of " + type.getSimpleName(),
                "Use one of its getters or public fields. For an entry of a Map, write ['" + name + "'].");
    }
}
