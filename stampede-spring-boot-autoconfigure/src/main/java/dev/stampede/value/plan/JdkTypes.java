package dev.stampede.value.plan;

import java.util.AbstractMap.SimpleEntry;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The table of the JDK's classes that Stampede can share. Its rows come from {@link Scalars}, {@link JdkCollections} and
 * {@link JdkHolders}. Their names and parts belong to the format in Redis.
 */
public final class JdkTypes {

    private static final TypeTable TABLE = new TypeTable();
    private static final JdkCollections COLLECTIONS = new JdkCollections(TABLE);

    static {
        Scalars.all().forEach(TABLE::add);
        COLLECTIONS.addAll();
        new JdkHolders(TABLE).addAll();
    }

    private JdkTypes() {}

    public static @Nullable Plan named(String name) {
        return TABLE.byName.get(name);
    }

    /** Returns the plan of a class of the JDK if all its objects have the same one, and otherwise null. */
    public static @Nullable Plan plan(Class<?> type) {
        return row(type) instanceof Plan plan ? plan : null;
    }

    /** Returns the row of a class, or null if it has none. */
    static @Nullable PlanSelector row(Class<?> type) {
        PlanSelector exact = TABLE.byClass.get(type);
        if (exact != null || !Types.isJdk(type)) {
            return exact;
        } else if (Map.Entry.class.isAssignableFrom(type)) {
            return TABLE.byClass.get(SimpleEntry.class);
        }
        return JdkCollections.isView(type) ? COLLECTIONS::plain : Scalars.of(type);
    }
}
