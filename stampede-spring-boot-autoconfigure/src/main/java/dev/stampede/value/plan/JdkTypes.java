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
 * The table of the JDK's classes that Stampede can share. It takes in the {@link Scalars} and {@link JdkCollections},
 * and adds the other classes that hold something. The names and parts of its rows belong to the format in Redis.
 */
@SuppressWarnings({"JavaUtilDate", "JdkObsolete"}) // Applications return them.
public final class JdkTypes {

    private static final Map<String, Plan> BY_NAME = new HashMap<>();
    private static final Map<Class<?>, Plans.Selector> BY_CLASS = new HashMap<>();

    static {
        Scalars.all().forEach(JdkTypes::add);
        JdkCollections.addAll();
        holders();
        times();
        statistics();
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

    private static void holders() {
        add(
                Optional.class,
                IMMUTABLE,
                List.of(Optional.class.getTypeParameters()),
                box -> Plan.row(((Optional<?>) box).orElse(null)),
                parts -> Optional.ofNullable(parts[0]));
        optional(OptionalInt.empty(), Integer.class, OptionalInt::getAsInt, OptionalInt::of);
        optional(OptionalLong.empty(), Long.class, OptionalLong::getAsLong, OptionalLong::of);
        optional(OptionalDouble.empty(), Double.class, OptionalDouble::getAsDouble, OptionalDouble::of);
        entry(IMMUTABLE, Map::entry);
        entry(IMMUTABLE, SimpleImmutableEntry::new);
        entry(MUTABLE, SimpleEntry::new);
        List<Type> value = List.of(AtomicReference.class.getTypeParameters());
        add(AtomicReference.class, MUTABLE, value, box -> Plan.row(box.get()), p -> new AtomicReference<>(p[0]));
        holder(AtomicBoolean.class, boolean.class, AtomicBoolean::get, AtomicBoolean::new);
        holder(AtomicInteger.class, int.class, AtomicInteger::get, AtomicInteger::new);
        holder(AtomicLong.class, long.class, AtomicLong::get, AtomicLong::new);
        holder(StringBuilder.class, String.class, StringBuilder::toString, StringBuilder::new);
        holder(StringBuffer.class, String.class, StringBuffer::toString, StringBuffer::new);
        holder(BitSet.class, long[].class, BitSet::toLongArray, BitSet::valueOf);
        List<Type> buffer = List.of(byte[].class, int.class, int.class, boolean.class, boolean.class, boolean.class);
        add(ByteBuffer.class, MUTABLE, buffer, JdkTypes::bufferParts, JdkTypes::buffer);
    }

    private static void times() {
        holder(Date.class, long.class, Date::getTime, Date::new);
        holder(java.sql.Date.class, long.class, Date::getTime, java.sql.Date::new);
        holder(Time.class, long.class, Date::getTime, Time::new);
        holder(Timestamp.class, Instant.class, Timestamp::toInstant, Timestamp::from);
        Plan zone = holder(TimeZone.class, String.class, JdkTypes::zoneId, TimeZone::getTimeZone);
        choose(TimeZone.getTimeZone("UTC").getClass(), zone);
        List<Type> calendar = List.of(long.class, TimeZone.class, boolean.class, int.class, int.class, long.class);
        add(GregorianCalendar.class, MUTABLE, calendar, JdkTypes::calendarParts, JdkTypes::calendar);
    }

    private static void statistics() {
        holder(
                IntSummaryStatistics.class,
                long[].class,
                sums -> new long[] {sums.getCount(), sums.getMin(), sums.getMax(), sums.getSum()},
                sums -> new IntSummaryStatistics(sums[0], (int) sums[1], (int) sums[2], sums[3]));
        holder(
                LongSummaryStatistics.class,
                long[].class,
                sums -> new long[] {sums.getCount(), sums.getMin(), sums.getMax(), sums.getSum()},
                sums -> new LongSummaryStatistics(sums[0], sums[1], sums[2], sums[3]));
        holder(
                DoubleSummaryStatistics.class,
                double[].class,
                sums -> new double[] {(double) sums.getCount(), sums.getMin(), sums.getMax(), sums.getSum()},
                sums -> new DoubleSummaryStatistics((long) sums[0], sums[1], sums[2], sums[3]));
    }

    @SuppressWarnings("unchecked") // The classes are final.
    private static <T, P> void optional(T empty, Class<P> slot, Function<T, P> reader, Function<P, T> factory) {
        Reader<T> content = box -> Plan.row(box.equals(empty) ? null : reader.apply(box));
        Maker box = parts -> parts[0] == null ? empty : factory.apply(at(parts, 0));
        add((Class<T>) empty.getClass(), IMMUTABLE, List.of(slot), content, box);
    }

    private static void entry(Mutability mutability, BinaryOperator<@Nullable Object> factory) {
        Class<?> type = requireNonNull(factory.apply(0, 0)).getClass();
        List<Type> slots = List.of(Map.Entry.class.getTypeParameters());
        add(type, mutability, slots, entry -> CollectionPlan.flatten(List.of(entry)), p -> factory.apply(p[0], p[1]));
    }

    /** Enters a mutable class with one part. */
    private static <T, P> Plan holder(Class<T> type, Class<P> slot, Function<T, P> reader, Function<P, T> factory) {
        return add(type, MUTABLE, List.of(slot), box -> Plan.row(reader.apply(box)), p -> factory.apply(at(p, 0)));
    }

    private static <T> Plan add(Class<T> type, Mutability how, List<Type> slots, Reader<T> reader, Maker factory) {
        String name = type.getPackageName().equals("java.sql") ? type.getName() : type.getSimpleName();
        return add(new FactoryPlan(name, type, how, slots, reader, factory), type);
    }

    private static @Nullable Object[] bufferParts(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.capacity()];
        buffer.duplicate().clear().get(bytes);
        boolean bigEndian = buffer.order() == ByteOrder.BIG_ENDIAN;
        return Plan.row(bytes, buffer.position(), buffer.limit(), bigEndian, buffer.isReadOnly(), buffer.isDirect());
    }

    private static ByteBuffer buffer(@Nullable Object[] parts) {
        byte[] bytes = at(parts, 0);
        ByteBuffer buffer =
                at(parts, 5) ? ByteBuffer.allocateDirect(bytes.length).put(bytes) : ByteBuffer.wrap(bytes);
        buffer.position(at(parts, 1)).limit(at(parts, 2));
        return ((Boolean) at(parts, 4) ? buffer.asReadOnlyBuffer() : buffer)
                .order(at(parts, 3) ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }

    private static String zoneId(TimeZone zone) {
        if (!zone.equals(TimeZone.getTimeZone(zone.getID()))) {
            throw new Refusal("is a TimeZone with rules of its own. Use a ZoneId");
        }
        return zone.getID();
    }

    private static @Nullable Object[] calendarParts(GregorianCalendar calendar) {
        return Plan.row(
                calendar.getTimeInMillis(),
                calendar.getTimeZone(),
                calendar.isLenient(),
                calendar.getFirstDayOfWeek(),
                calendar.getMinimalDaysInFirstWeek(),
                calendar.getGregorianChange().getTime());
    }

    private static Calendar calendar(@Nullable Object[] parts) {
        GregorianCalendar calendar = new GregorianCalendar((TimeZone) at(parts, 1));
        calendar.setLenient(at(parts, 2));
        calendar.setFirstDayOfWeek(at(parts, 3));
        calendar.setMinimalDaysInFirstWeek(at(parts, 4));
        calendar.setGregorianChange(new Date((Long) at(parts, 5)));
        calendar.setTimeInMillis(at(parts, 0));
        return calendar;
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The row's slots give the types of its parts.
    private static <P> P at(@Nullable Object[] parts, int index) {
        return (P) requireNonNull(parts[index]);
    }
}
