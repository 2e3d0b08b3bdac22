package dev.stampede.spring.expression;

import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Reads one property, or calls one method without arguments, choosing the member that SpEL would. */
final class Accessor {

    /** What {@link #read} returns when the receiver has no such member. */
    static final Object MISSING = new Object();

    private static final Object[] NO_ARGUMENTS = {};

    private record Resolved(Class<?> type, @Nullable Member member) {}

    private final Attribute attribute;
    private final String name;
    private final boolean call;
    private final Map<Class<?>, Resolved> resolved = new ConcurrentHashMap<>();

    /** The first receiver's member, which spares most reads the map. A race only repeats the look-up. */
    private @Nullable Resolved first;

    Accessor(Attribute attribute, String name, boolean call) {
        this.attribute = attribute;
        this.name = name;
        this.call = call;
    }

    @Nullable
    Object read(Object receiver) {
        Resolved known = first;
        if (known == null || known.type != receiver.getClass()) {
            known = resolved.computeIfAbsent(receiver.getClass(), this::resolve);
            if (first == null) {
                first = known;
            }
        }
        return read(known, receiver);
    }

    /** Returns a reader of this static member of a type, or null if SpEL might choose another. */
    @Nullable
    Step ofStatic(Class<?> type) {
        Resolved known = resolve(type);
        boolean isStatic = known.member != null && Modifier.isStatic(known.member.getModifiers());
        return isStatic && resolve(Class.class).member == null ? (target, args, result) -> read(known, type) : null;
    }

    private @Nullable Object read(Resolved known, Object receiver) {
        try {
            if (known.member instanceof Method method) {
                return method.invoke(receiver, NO_ARGUMENTS);
            }
            return known.member instanceof Field field ? field.get(receiver) : MISSING;
        } catch (InvocationTargetException e) {
            throw attribute.thrownByUser(e.getTargetException());
        } catch (IllegalAccessException e) {
            return MISSING;
        }
    }

    private Resolved resolve(Class<?> type) {
        Member member = call ? method(type, name) : property(type, name);
        if (member instanceof Method method) {
            member = ClassUtils.getPubliclyAccessibleMethodIfPossible(method, type);
        }
        return new Resolved(type, member instanceof AccessibleObject open && open.trySetAccessible() ? member : null);
    }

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
                Spelling.nearest(name, names)
                        .map(nearest -> "Write '" + nearest + "'.")
                        .orElse("Use one of its properties: " + names + "."));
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
