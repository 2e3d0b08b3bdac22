package dev.stampede.value.codec;

import static java.lang.invoke.MethodType.methodType;

import dev.stampede.value.copy.Node;
import dev.stampede.value.copy.Shape;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Checks a graph against a declared generic type, so that a wrong element cannot surface later as a failed cast. */
final class Fit {
    private final Type declared;
    private final Map<List<Object>, Expected> interned = new ConcurrentHashMap<>();
    private volatile @Nullable Expected root;

    /** A type without variables; an array's argument is its component. Interned, so recursive types stay finite. */
    private static final class Expected {
        final Class<?> raw;
        final List<Expected> arguments;
        final Map<Shape, Expected[]> slots = new ConcurrentHashMap<>();

        Expected(Class<?> raw, List<Expected> arguments) {
            this.raw = raw;
            this.arguments = arguments;
        }
    }

    private record Visit(Node node, Expected expected) {}

    Fit(Type declared) {
        this.declared = declared;
    }

    void check(@Nullable Object value) throws CodecException {
        Expected expected = root;
        if (expected == null) {
            expected = resolve(declared, Map.of());
            root = expected;
        }
        if (value == null && declared instanceof Class<?> type && type.isPrimitive()) {
            throw new CodecException("the value is null, which does not fit " + type);
        }
        check(value, expected, null, 0, new HashSet<>());
    }

    private void check(@Nullable Object part, Expected expected, @Nullable Node parent, int index, Set<Visit> seen)
            throws CodecException {
        if (part == null) {
            return;
        }
        Class<?> actual = part instanceof Node node ? node.shape().type() : part.getClass();
        if (actual != expected.raw && !expected.raw.isAssignableFrom(actual)) {
            throw new CodecException(Node.path(parent, index) + " is a " + actual.getName()
                    + ", which does not fit the declared " + expected.raw.getName() + Codec.KEEP_LOCAL);
        }
        if (part instanceof Node node && (!node.isAliased() || seen.add(new Visit(node, expected)))) {
            Shape shape = node.shape();
            Expected[] slots = expected.slots.get(shape);
            if (slots == null) {
                slots = slots(shape, expected);
                expected.slots.put(shape, slots);
            }
            @Nullable Object[] parts = node.parts();
            for (int i = 0; i < parts.length; i++) {
                check(parts[i], slots[shape.slot(i)], node, i, seen);
            }
        }
    }

    /** What the parts of a shape must be, where the whole is {@code expected}. */
    private Expected[] slots(Shape shape, Expected expected) {
        if (shape.isWrapper()) {
            return new Expected[] {expected};
        } else if (expected.raw.isArray() && !expected.raw.getComponentType().isPrimitive()) {
            return new Expected[] {expected.arguments.get(0)};
        }
        Map<Type, Object> bindings = new HashMap<>();
        inherit(shape.type(), bindings);
        for (int i = 0; i < expected.arguments.size() && !expected.raw.isArray(); i++) {
            Object variable = expected.raw.getTypeParameters()[i];
            while (bindings.get(variable) instanceof TypeVariable<?> ofSubtype) {
                variable = ofSubtype;
            }
            bindings.put((Type) variable, expected.arguments.get(i));
        }
        return shape.slots().stream().map(slot -> resolve(slot, bindings)).toArray(Expected[]::new);
    }

    /** Binds the variables of each supertype to the types that its subtype gives them. */
    private static void inherit(@Nullable Type type, Map<Type, Object> bindings) {
        if (type instanceof ParameterizedType generic && generic.getRawType() instanceof Class<?> raw) {
            for (int i = 0; i < raw.getTypeParameters().length; i++) {
                Type argument = generic.getActualTypeArguments()[i];
                // An inner class may pass on its outer class's variable, which must not be bound to itself.
                if (!(argument instanceof TypeVariable<?> variable && variable.getGenericDeclaration() == raw)) {
                    bindings.put(raw.getTypeParameters()[i], argument);
                }
            }
            inherit(raw, bindings);
        } else if (type instanceof Class<?> raw) {
            inherit(raw.getGenericSuperclass(), bindings);
            Arrays.stream(raw.getGenericInterfaces()).forEach(parent -> inherit(parent, bindings));
        }
    }

    private Expected resolve(Type type, Map<Type, Object> bindings) {
        if (type instanceof ParameterizedType generic) {
            List<Expected> arguments = Arrays.stream(generic.getActualTypeArguments())
                    .map(argument -> resolve(argument, bindings))
                    .toList();
            return intern((Class<?>) generic.getRawType(), arguments);
        } else if (type instanceof GenericArrayType array) {
            // A T[] is often an Object[] at run time.
            return intern(Object[].class, List.of(resolve(array.getGenericComponentType(), bindings)));
        } else if (type instanceof WildcardType wildcard) {
            return resolve(wildcard.getUpperBounds()[0], bindings);
        } else if (type instanceof TypeVariable<?> variable) {
            Object bound = bindings.getOrDefault(variable, erasure(variable.getBounds()[0]));
            return bound instanceof Expected expected ? expected : resolve((Type) bound, bindings);
        }
        Class<?> raw = methodType((Class<?>) type).wrap().returnType();
        return intern(raw, raw.isArray() ? List.of(resolve(raw.getComponentType(), bindings)) : List.of());
    }

    private static Type erasure(Type bound) {
        return bound instanceof ParameterizedType generic ? generic.getRawType() : bound;
    }

    private Expected intern(Class<?> raw, List<Expected> arguments) {
        return interned.computeIfAbsent(List.of(raw, arguments), key -> new Expected(raw, arguments));
    }
}
