package dev.stampede.value.plan;

import dev.stampede.StampedeException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides, once for each class, how its objects are treated. */
public final class Plans {

    /** Picks the plan for an object of one class, or throws a {@link Refusal}. Most classes have a single plan. */
    interface Selector {
        Plan planOf(Object value);
    }

    private static final PerClass<Selector> SELECTORS = new PerClass<>(Plans::select);

    private Plans() {}

    /** Returns the plan of an object. Throws a {@link Refusal} for one that cannot be shared. */
    public static Plan of(Object value) {
        Selector selector = SELECTORS.get(value.getClass());
        // The tests spare the most common plans a call through an interface.
        return selector instanceof Scalar<?> scalar
                ? scalar
                : selector instanceof ObjectPlan plan ? plan.planOf(value) : selector.planOf(value);
    }

    /** Returns the plan of a {@code LinkedHashSet}, which can give way to a {@link CollidingSet} if it is declared a {@code Set}. */
    public static Plan ofLinkedSet(Object set, Type declared) {
        Type raw = declared instanceof ParameterizedType generic ? generic.getRawType() : declared;
        boolean collides = (raw == Set.class || raw == Collection.class) && CollidingSet.suits((Set<?>) set);
        return SELECTORS
                .get(collides ? CollidingSet.class : LinkedHashSet.class)
                .planOf(set);
    }

    /** Returns the plan of this class or of one of its constants that has this name today. May initialise the class. */
    public static @Nullable Plan named(Class<?> type, String name) {
        Selector selector = SELECTORS.get(type);
        if (selector instanceof Plan plan && name.equals(plan.name)) {
            return plan;
        }
        Selector constants = selector instanceof ObjectPlan plan ? plan.constants : selector;
        return constants instanceof Constants known ? known.named(name) : null;
    }

    private static Selector select(Class<?> type) {
        try {
            if (Enum.class.isAssignableFrom(type)) {
                return type.isEnum() ? Constants.ofEnum(type) : SELECTORS.get(type.getSuperclass());
            } else if (type.isArray()) {
                return type.getComponentType().isPrimitive() ? new PrimitiveArrayPlan(type) : new ObjectArrayPlan(type);
            }
            Selector row = JdkTypes.row(type);
            boolean isStorable = row != null && !(row instanceof Plan plan && plan.name == null);
            Selector adapted = isStorable ? null : AdaptedPlan.of(type);
            return adapted != null ? adapted : row != null ? row : byFields(type);
        } catch (StampedeException brokenAdapter) {
            return refused("cannot be looked up among the adapters. " + brokenAdapter.getMessage());
        } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
            return hidden(type);
        }
    }

    private static Selector byFields(Class<?> type) throws ReflectiveOperationException {
        if (LiveTypes.isLiveResult(type)) {
            return refused(
                    "is a " + type.getName() + ", which is live. Return what it yields, such as a List or a byte[]");
        } else if (LambdaPlan.covers(type)) {
            return new LambdaPlan(type);
        } else if (Types.isJdk(type)) {
            return hidden(type);
        }
        Class<?> base = Fields.of(type).closedBase();
        // These two hide only a modification count and cached views.
        if (base == null || base == AbstractList.class || base == AbstractMap.class) {
            return new ObjectPlan(type, new OwnFields(type, 0));
        }
        Selector subclass = Types.isJdk(base) ? SubclassPlan.of(type, Types.jdkBase(type)) : null;
        return subclass != null ? subclass : hidden(type);
    }

    private static Selector hidden(Class<?> type) {
        return refused("is a " + type.getName()
                + ", whose state is hidden. Register a ValueAdapter for it, return a DTO, or set copy = false");
    }

    private static Selector refused(String predicate) {
        return value -> {
            throw new Refusal(predicate);
        };
    }
}
