package dev.stampede.value.plan;

import static dev.stampede.value.plan.Mutability.IMMUTABLE;
import static dev.stampede.value.plan.Mutability.MUTABLE;
import static java.util.Objects.requireNonNull;

import dev.stampede.value.plan.FactoryPlan.Maker;
import dev.stampede.value.plan.FactoryPlan.Reader;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.AbstractMap.SimpleEntry;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Date;
import java.util.DoubleSummaryStatistics;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TimeZone;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BinaryOperator;
import java.util.function.Function;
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

    /** Returns the row of a class, or null if it has none. */
    static Plans.@Nullable Selector row(Class<?> type) {
        Plans.Selector exact = BY_CLASS.get(type);
        if (exact != null || !Types.isJdk(type)) {
            return exact;
        } else if (Map.Entry.class.isAssignableFrom(type)) {
            return BY_CLASS.get(SimpleEntry.class);
        } else if (ByteBuffer.class.isAssignableFrom(type)) {
            return BY_CLASS.get(ByteBuffer.class);
        }
        return JdkCollections.isView(type) ? JdkCollections::plain : Scalars.of(type);
    }

    /** Enters a plan under its name, and as the row of some classes. */
    static Plan add(Plan plan, Class<?>... classes) {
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
