package dev.stampede.value.copy;

import dev.stampede.value.plan.AdaptedPlan;
import dev.stampede.value.plan.Entities;
import dev.stampede.value.plan.Entities.Association;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Plans;
import dev.stampede.value.plan.Scalar;
import dev.stampede.value.plan.ViewPlan;
import java.net.URL;
import java.util.AbstractMap.SimpleEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Compares two values by their content, since {@code equals} may compare only an id. A collection goes by its elements,
 * whatever its class, and a set or a map in any order. An unloaded association is the same as any other with its id.
 */
public final class Difference {

    /** Pairing off the elements of two sets can take quadratic time, so a comparison gives up after this many steps. */
    private static final int MOST_STEPS = 5_000_000;

    /** The objects that are being compared, or have been found alike. Taking them for alike is what ends a cycle. */
    private final IdentityHashMap<Object, Object> alike = new IdentityHashMap<>();

    /** The keys of {@link #alike} in their order, so that a trial which fails can take back what it has assumed. */
    private final List<Object> assumed = new ArrayList<>();

    private int steps;

    private Difference() {}

    /**
     * Returns the path of the first part that differs, such as {@code .items[2].price}; null if there is none. The path
     * holds no value, not even the key of a map.
     *
     * @throws UnshareableException if the content cannot be compared
     */
    public static @Nullable String between(Snapshot one, Snapshot other) throws UnshareableException {
        try {
            return new Difference().compare(one.get(), other.get());
        } catch (Throwable failure) {
            throw new UnshareableException(failure);
        }
    }

    private @Nullable String compare(@Nullable Object first, @Nullable Object second) throws Throwable {
        if (++steps > MOST_STEPS) {
            throw new IllegalStateException("The values are too large to compare");
        } else if (first == null || second == null) {
            return first == second ? null : "";
        } else if (first == second || alike.get(first) == second) {
            return null;
        } else if (Plans.of(first) instanceof Scalar) {
            // A pattern has no equals, and that of a URL asks the DNS.
            boolean byText = first instanceof Pattern || first instanceof URL;
            return (byText ? first.toString().equals(second.toString()) : first.equals(second)) ? null : "";
        } else if (Plans.of(second) instanceof Scalar) {
            return compare(second, first);
        }
        alike.put(first, second);
        assumed.add(first);
        Object one = loaded(first);
        Object other = loaded(second);
        if (one instanceof Association || other instanceof Association) {
            // An unloaded collection has only its owner's id, and the owner has been compared already.
            return isContainer(one) || isContainer(other) ? null : compare(idOf(one), idOf(other));
        } else if (isContainer(one) && isContainer(other)) {
            return compareContainers(one, other);
        } else if (one != first || other != second) {
            alike.remove(first);
            return compare(one, other);
        }
        Plan plan = Plans.of(one);
        return plan.type == Plans.of(other).type ? compareParts(plan, plan.parts(one), plan.parts(other)) : "";
    }

    private @Nullable String compareParts(Plan plan, @Nullable Object[] these, @Nullable Object[] those)
            throws Throwable {
        for (int i = 0; i < Math.min(these.length, those.length); i++) {
            String path = plan.inline(i) == null
                    ? compare(these[i], those[i])
                    : Objects.deepEquals(these[i], those[i]) ? null : "";
            if (path != null) {
                return plan.label(i) + path;
            }
        }
        return these.length == those.length ? null : ".length";
    }

    private @Nullable String compareContainers(Object one, Object other) throws Throwable {
        List<Map.Entry<?, ?>> these = entries(one);
        List<Map.Entry<?, ?>> those = entries(other);
        if (these.size() != those.size()) {
            return ".size()";
        } else if (one instanceof Set || one instanceof Map) {
            return compareInAnyOrder(these, those);
        }
        for (int i = 0; i < these.size(); i++) {
            String path = compare(these.get(i).getKey(), those.get(i).getKey());
            if (path != null) {
                return "[" + i + "]" + path;
            }
        }
        return null;
    }

    private @Nullable String compareInAnyOrder(List<Map.Entry<?, ?>> these, List<Map.Entry<?, ?>> those)
            throws Throwable {
        Map<Object, Collection<Map.Entry<?, ?>>> unpaired = new HashMap<>();
        those.forEach(entry -> unpaired.computeIfAbsent(group(entry.getKey()), none -> new ArrayDeque<>())
                .add(entry));
        for (Map.Entry<?, ?> entry : these) {
            String path = pairOff(entry, unpaired.getOrDefault(group(entry.getKey()), List.of()));
            if (path != null) {
                return "[]" + path;
            }
        }
        return null;
    }

    /** Takes out the candidate with the same key, and compares the values. Without one, the first has to explain. */
    private @Nullable String pairOff(Map.Entry<?, ?> entry, Collection<Map.Entry<?, ?>> candidates) throws Throwable {
        String fromFirst = null;
        for (var each = candidates.iterator(); each.hasNext(); ) {
            Map.Entry<?, ?> candidate = each.next();
            int before = assumed.size();
            String path = compare(entry.getKey(), candidate.getKey());
            if (path == null) {
                each.remove();
                return compare(entry.getValue(), candidate.getValue());
            }
            while (assumed.size() > before) {
                alike.remove(assumed.remove(assumed.size() - 1));
            }
            fromFirst = fromFirst == null ? path : fromFirst;
        }
        return fromFirst == null ? "" : fromFirst;
    }

    /** Returns what is equal for all keys that could be alike. For the commonest, that is the key itself. */
    private static Object group(@Nullable Object key) {
        return key instanceof Comparable && Plans.of(key) instanceof Scalar ? key : Object.class;
    }

    /** Returns what a loaded association holds, the surrogate of an unloaded one, and any other object as it is. */
    private static Object loaded(Object value) throws Throwable {
        if (Plans.of(value) instanceof AdaptedPlan plan && plan.parts(value)[0] instanceof Association association) {
            Object content = Objects.requireNonNullElse(association.content(), association);
            return content instanceof ViewPlan.Contents contents ? contents.collection() : content;
        }
        return value;
    }

    private static @Nullable Object idOf(Object entity) {
        return entity instanceof Association association ? association.id() : Entities.idOf(entity);
    }

    private static boolean isContainer(Object value) {
        return value instanceof Collection || value instanceof Map;
    }

    /** Returns the entries of a map, or the elements of a collection as keys without values. */
    private static List<Map.Entry<?, ?>> entries(Object container) {
        List<Map.Entry<?, ?>> entries = new ArrayList<>();
        if (container instanceof Map<?, ?> map) {
            map.forEach((key, value) -> entries.add(new SimpleEntry<>(key, value)));
        } else {
            ((Collection<?>) container).forEach(element -> entries.add(new SimpleEntry<>(element, null)));
        }
        return entries;
    }
}
