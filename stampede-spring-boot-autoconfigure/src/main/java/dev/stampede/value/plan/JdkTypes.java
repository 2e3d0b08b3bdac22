package dev.stampede.value.plan;

import java.util.AbstractMap.SimpleEntry;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The table of the JDK's classes that Stampede can share. Its rows come from {@link Scalars}, {@link JdkCollections} and
 * {@link JdkHolders}. Their names and parts belong to the format in Redis.
 */
public final class JdkTypes {

    private static final Map<String, Plan> BY_NAME = new HashMap<>();
    private static final Map<Class<?>, Plans.Selector> BY_CLASS = new HashMap<>();

    static {
        Scalars.all().forEach(JdkTypes::add);
        JdkCollections.addAll();
        JdkHolders.addAll();
    }

    private JdkTypes() {}

    public static @Nullable Plan named(String name) {
        return BY_NAME.get(name);
    }

    /** Returns the plan of a class of the JDK if all its objects have the same one, and otherwise null. */
    public static @Nullable Plan plan(Class<?> type) {
        return row(type) instanceof Plan plan ? plan : null;
    }

    /** Returns the row of a class, or null if it has none. */
    static Plans.@Nullable Selector row(Class<?> type) {
        Plans.Selector exact = BY_CLASS.get(type);
        if (exact != null || !Types.isJdk(type)) {
            return exact;
        } else if (Map.Entry.class.isAssignableFrom(type)) {
            return BY_CLASS.get(SimpleEntry.class);
        }
        return JdkCollections.isView(type) ? JdkCollections::plain : Scalars.of(type);
    }

    /** Enters a plan under its name, and as the row of some classes. */
    static <P extends Plan> P add(P plan, Class<?>... classes) {
        BY_NAME.putIfAbsent(plan.name, plan);
        for (Class<?> type : classes) {
            choose(type, plan);
        }
        return plan;
    }

    /** Enters a class whose plan depends on the object. */
    static void choose(Class<?> type, Plans.Selector selector) {
        BY_CLASS.put(type, selector);
    }
}
