package dev.stampede.value.plan;

import dev.stampede.StampedeException;
import java.util.AbstractList;
import java.util.AbstractMap;
import org.jspecify.annotations.Nullable;

/** Decides, once for each class, how its objects are treated. */
public final class Plans {

    private record OfClass(PlanSelector selector, SingletonBeans beans) {}

    private static final PerClass<OfClass> CLASSES =
            new PerClass<>(type -> new OfClass(select(type), SingletonBeans.BY_CLASS.get(type)));

    /** A singleton bean is shared as it is, and stays in its JVM. */
    private static final Plan BEAN = new Scalar<>(null, SingletonBeans.class).weighs(0);

    private Plans() {}

    /** Returns the plan of an object. Throws a {@link Refusal} for one that cannot be shared. */
    public static Plan of(Object value) {
        return of(value, selectorOf(value));
    }

    /** Returns what picks an object's plan. Unless that is a plan itself, picking may read a whole collection. */
    public static PlanSelector selectorOf(Object value) {
        OfClass known = CLASSES.get(value.getClass());
        return known.selector instanceof Scalar || !known.beans.contains(value) ? known.selector : BEAN;
    }

    /** Returns the plan that an object's selector picks. The tests spare common plans a call through an interface. */
    public static Plan of(Object value, PlanSelector selector) {
        return selector instanceof Scalar<?> scalar
                ? scalar
                : selector instanceof ObjectPlan plan ? plan.planOf(value) : selector.planOf(value);
    }

    /** Returns the plan of this class or of one of its constants that has this name today. May initialise the class. */
    public static @Nullable Plan named(Class<?> type, String name) {
        PlanSelector selector = CLASSES.get(type).selector;
        if (selector instanceof Plan plan && name.equals(plan.name)) {
            return plan;
        }
        PlanSelector constants = selector instanceof ObjectPlan plan ? plan.constants : selector;
        return constants instanceof Constants known ? known.named(name) : null;
    }

    private static PlanSelector select(Class<?> type) {
        try {
            if (Enum.class.isAssignableFrom(type)) {
                return type.isEnum() ? Constants.ofEnum(type) : CLASSES.get(type.getSuperclass()).selector;
            } else if (type.isArray()) {
                return type.getComponentType().isPrimitive() ? new PrimitiveArrayPlan(type) : new ObjectArrayPlan(type);
            }
            PlanSelector row = JdkTypes.row(type);
            boolean isStorable = row != null && !(row instanceof Plan plan && plan.name == null);
            PlanSelector adapted = isStorable ? null : AdaptedPlan.of(type);
            return adapted != null ? adapted : row != null ? row : byFields(type);
        } catch (StampedeException brokenAdapter) {
            return refused("cannot be looked up among the adapters. " + brokenAdapter.getMessage());
        } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
            return hidden(type);
        }
    }

    private static PlanSelector byFields(Class<?> type) throws ReflectiveOperationException {
        if (LiveTypes.isLiveResult(type)) {
            return refused(
                    "is a " + type.getName() + ", which is live. Return what it yields, such as a List or a byte[]");
        } else if (LambdaPlan.covers(type)) {
            return new LambdaPlan(type);
        } else if (Types.isJdk(type)) {
            return hidden(type);
        } else if (type.getName().equals(CaseInsensitiveMaps.NAME)) {
            return CaseInsensitiveMaps.plan(type);
        }
        Class<?> base = Fields.of(type).closedBase();
        // These two hide only a modification count and cached views.
        if (base == null || base == AbstractList.class || base == AbstractMap.class) {
            return new ObjectPlan(type, new OwnFields(type));
        }
        return hidden(type);
    }

    private static PlanSelector hidden(Class<?> type) {
        return refused("is a " + type.getName()
                + ", whose state is hidden. Register a ValueAdapter for it, return a DTO, or set copy = false");
    }

    private static PlanSelector refused(String predicate) {
        return value -> {
            throw new Refusal(predicate);
        };
    }
}
