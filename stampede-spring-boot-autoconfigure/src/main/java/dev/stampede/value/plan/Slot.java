package dev.stampede.value.plan;

import static java.lang.invoke.MethodType.methodType;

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
public final class Slot {

    @SuppressWarnings("ArrayRecordComponent") // Parts are never compared.
    private record Parts(Plan plan, Slot[] slots) {}

    /** Stands for an unbound variable such as {@code T extends A & B}. No object fits it, so none goes unchecked. */
    private interface SeveralBounds {}

    public final Class<?> raw;

    /** An array's argument is its component. */
    public final List<Slot> arguments;

    private final Map<List<Object>, Slot> interned;
    private final Map<Plan, Parts> partsByPlan = new ConcurrentHashMap<>();

    /** Most slots only ever see one plan. A race replaces this with an equally valid one. */
    private @Nullable Parts latest;

    private Slot(Class<?> raw, List<Slot> arguments, Map<List<Object>, Slot> interned) {
        this.raw = raw;
        this.arguments = arguments;
        this.interned = interned;
    }

    public static Slot of(Type declared) {
        return new Slot(Object.class, List.of(), new ConcurrentHashMap<>()).resolve(declared, Map.of());
    }

    public Object check(Object value) {
        if (!raw.isInstance(value)) {
            throw misfit(value.getClass());
        }
        return value;
    }

    /** Checks that objects with this plan fit here, and returns the slots of their parts. */
    public Slot[] partsOf(Plan plan) {
        Parts parts = latest;
        if (parts == null || parts.plan != plan) {
            parts = partsByPlan.computeIfAbsent(plan, unseen -> new Parts(unseen, resolveParts(unseen)));
            latest = parts;
        }
        return parts.slots;
    }

    private Slot[] resolveParts(Plan plan) {
        if (plan instanceof AdaptedPlan && raw != SeveralBounds.class) {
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
            return intern((Class<?>) generic.getRawType(), resolveAll(generic.getActualTypeArguments(), bindings));
        } else if (type instanceof GenericArrayType array) {
            // A T[] is often an Object[] at run time.
            return intern(Object[].class, List.of(resolve(array.getGenericComponentType(), bindings)));
        } else if (type instanceof WildcardType wildcard) {
            return resolve(wildcard.getUpperBounds()[0], bindings);
        } else if (type instanceof TypeVariable<?> variable) {
            Object binding = bindings.get(variable);
            if (binding != null) {
                return binding instanceof Slot slot ? slot : resolve((Type) binding, bindings);
            }
            // A bound may mention its own variable, as in T extends Comparable<T>.
            Map<Type, Object> within = new HashMap<>(bindings);
            within.put(variable, Object.class);
            Type[] bounds = variable.getBounds();
            return resolve(bounds.length == 1 ? bounds[0] : SeveralBounds.class, within);
        }
        Class<?> boxed =
                type instanceof Class<?> plain ? methodType(plain).wrap().returnType() : Object.class;
        return intern(boxed, boxed.isArray() ? List.of(resolve(boxed.getComponentType(), bindings)) : List.of());
    }

    private List<Slot> resolveAll(Type[] types, Map<Type, Object> bindings) {
        return Arrays.stream(types).map(type -> resolve(type, bindings)).toList();
    }

    private Slot intern(Class<?> type, List<Slot> typeArguments) {
        return interned.computeIfAbsent(List.of(type, typeArguments), key -> new Slot(type, typeArguments, interned));
    }

    private Refusal misfit(Class<?> actual) {
        if (raw == SeveralBounds.class) {
            return new Refusal("is declared by a type variable with several bounds. Declare its class");
        }
        return new Refusal("is a " + actual.getName() + ", which does not fit the declared " + raw.getName()
                + ". Correct the declared type");
    }
}
