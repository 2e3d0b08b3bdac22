package dev.stampede.value.codec;

import static java.lang.invoke.MethodType.methodType;

import dev.stampede.value.plan.AdaptedPlan;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.ViewPlan;
import java.io.Serializable;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A place in a value, with the generic type that is declared for it. Checking each object against its slot keeps a wrong
 * element from surfacing later as a failed cast. Slots are interned, so that recursive types stay finite.
 */
final class Slot {

    @SuppressWarnings("ArrayRecordComponent") // Parts are never compared.
    private record Parts(Plan plan, Slot[] slots) {}

    private final Class<?> raw;

    /** An array's argument is its component. */
    private final List<Slot> arguments;

    private final Map<List<Object>, Slot> interned;
    private final Map<Plan, Parts> partsByPlan = new ConcurrentHashMap<>();
    private boolean isPrimitiveRoot;

    /** Most slots only ever see one plan. A race replaces this with an equally valid one. */
    private @Nullable Parts latest;

    private Slot(Class<?> raw, List<Slot> arguments, Map<List<Object>, Slot> interned) {
        this.raw = raw;
        this.arguments = arguments;
        this.interned = interned;
    }

    static Slot of(Type declared) {
        Slot root = new Slot(Object.class, List.of(), new ConcurrentHashMap<>()).resolve(declared, Map.of());
        root.isPrimitiveRoot = declared instanceof Class<?> type && type.isPrimitive();
        return root;
    }

    Object check(Object value) {
        if (!raw.isInstance(value)) {
            throw misfit(value.getClass());
        }
        return value;
    }

    void checkRoot(@Nullable Object value) {
        if (value != null) {
            check(value);
        } else if (isPrimitiveRoot) {
            throw new Refusal("is null, which does not fit a primitive type");
        }
    }

    /** Checks that objects with this plan fit here, and returns the slots of their parts. */
    Slot[] partsOf(Plan plan) {
        Parts parts = latest;
        if (parts == null || parts.plan != plan) {
            parts = partsByPlan.computeIfAbsent(plan, unseen -> new Parts(unseen, resolveParts(unseen)));
            latest = parts;
        }
        return parts.slots;
    }

    private Slot[] resolveParts(Plan plan) {
        if (plan instanceof AdaptedPlan) {
            // Only the object that the adapter makes shows its class.
            return new Slot[] {intern(Object.class, List.of())};
        } else if (!raw.isAssignableFrom(plan.type) && raw != Serializable.class) {
            throw misfit(plan.type);
        } else if (plan instanceof ViewPlan) {
            return new Slot[] {this};
        } else if (Object[].class.isAssignableFrom(raw)) {
            return new Slot[] {arguments.get(0)};
        }
        Map<Type, Object> bindings = new HashMap<>();
        inherit(plan.type, bindings);
        for (int i = 0; i < arguments.size() && !raw.isArray(); i++) {
            Object variable = raw.getTypeParameters()[i];
            while (bindings.get(variable) instanceof TypeVariable<?> ofSubtype) {
                variable = ofSubtype;
            }
            bindings.put((Type) variable, arguments.get(i));
        }
        return plan.slots.stream().map(slot -> resolve(slot, bindings)).toArray(Slot[]::new);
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

    private Slot resolve(Type type, Map<Type, Object> bindings) {
        if (type instanceof ParameterizedType generic) {
            List<Slot> resolved = Arrays.stream(generic.getActualTypeArguments())
                    .map(argument -> resolve(argument, bindings))
                    .toList();
            return intern((Class<?>) generic.getRawType(), resolved);
        } else if (type instanceof GenericArrayType array) {
            // A T[] is often an Object[] at run time.
            return intern(Object[].class, List.of(resolve(array.getGenericComponentType(), bindings)));
        } else if (type instanceof WildcardType wildcard) {
            return resolve(wildcard.getUpperBounds()[0], bindings);
        } else if (type instanceof TypeVariable<?> variable) {
            Type bound = variable.getBounds()[0];
            Object binding = bindings.getOrDefault(
                    variable, bound instanceof ParameterizedType generic ? generic.getRawType() : bound);
            return binding instanceof Slot slot ? slot : resolve((Type) binding, bindings);
        }
        Class<?> boxed = methodType((Class<?>) type).wrap().returnType();
        return intern(boxed, boxed.isArray() ? List.of(resolve(boxed.getComponentType(), bindings)) : List.of());
    }

    private Slot intern(Class<?> type, List<Slot> typeArguments) {
        return interned.computeIfAbsent(List.of(type, typeArguments), key -> new Slot(type, typeArguments, interned));
    }

    private Refusal misfit(Class<?> actual) {
        return new Refusal("is a " + actual.getName() + ", which does not fit the declared " + raw.getName()
                + ". Correct the declared type");
    }
}
