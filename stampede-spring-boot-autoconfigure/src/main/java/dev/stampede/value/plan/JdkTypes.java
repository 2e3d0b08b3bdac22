package dev.stampede.value.plan;

import static java.util.Objects.requireNonNull;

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
import java.util.Collections;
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
import java.util.Set;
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
final class JdkTypes {

    private static final JdkTypes TABLE = new JdkTypes();

    private final Map<String, Plan> byName = new HashMap<>();
    private final Map<Class<?>, Plans.Selector> byClass = new HashMap<>();
    private final JdkCollections collections;

    private JdkTypes() {
        Scalars.all().forEach(this::add);
        collections = new JdkCollections(this);
        holders();
        times();
        statistics();
    }

    static @Nullable Plan named(String name) {
        return TABLE.byName.get(name);
    }

    /** Returns the row of a class, or null if it has none. */
    static Plans.@Nullable Selector row(Class<?> type) {
        Plans.Selector exact = TABLE.byClass.get(type);
        if (exact != null || !Types.isJdk(type)) {
            return exact;
        } else if (Map.Entry.class.isAssignableFrom(type)) {
            return TABLE.byClass.get(SimpleEntry.class);
        } else if (ByteBuffer.class.isAssignableFrom(type)) {
            return TABLE.byClass.get(ByteBuffer.class);
        }
        return JdkCollections.isView(type) ? TABLE.collections::plain : Scalars.of(type);
    }

    /** Enters a plan under its name, and as the row of some classes. */
    Plan add(Plan plan, Class<?>... classes) {
        byName.putIfAbsent(plan.name, plan);
        for (Class<?> type : classes) {
            choose(type, plan);
        }
        return plan;
    }

    /** Enters a class whose plan depends on the object. */
    void choose(Class<?> type, Plans.Selector selector) {
        byClass.put(type, selector);
    }

    private void holders() {
        List<Type> content = List.of(Optional.class.getTypeParameters());
        immutable(
                Optional.class,
                content,
                box -> Plan.row(((Optional<?>) box).orElse(null)),
                parts -> Optional.ofNullable(parts[0]));
        immutable(
                OptionalInt.class,
                List.of(Integer.class),
                box -> Plan.row(box.isPresent() ? box.getAsInt() : null),
                parts -> parts[0] instanceof Integer number ? OptionalInt.of(number) : OptionalInt.empty());
        immutable(
                OptionalLong.class,
                List.of(Long.class),
                box -> Plan.row(box.isPresent() ? box.getAsLong() : null),
                parts -> parts[0] instanceof Long number ? OptionalLong.of(number) : OptionalLong.empty());
        immutable(
                OptionalDouble.class,
                List.of(Double.class),
                box -> Plan.row(box.isPresent() ? box.getAsDouble() : null),
                parts -> parts[0] instanceof Double number ? OptionalDouble.of(number) : OptionalDouble.empty());
        entry("Map.entry", Map.entry(0, 0), Mutability.IMMUTABLE, Map::entry);
        entry(
                "SimpleImmutableEntry",
                new SimpleImmutableEntry<>(0, 0),
                Mutability.IMMUTABLE,
                SimpleImmutableEntry::new);
        entry("SimpleEntry", new SimpleEntry<>(0, 0), Mutability.MUTABLE, SimpleEntry::new);
        mutable(
                AtomicReference.class,
                List.of(AtomicReference.class.getTypeParameters()),
                box -> Plan.row(box.get()),
                parts -> new AtomicReference<>(parts[0]));
        holder(AtomicBoolean.class, boolean.class, AtomicBoolean::get, AtomicBoolean::new);
        holder(AtomicInteger.class, int.class, AtomicInteger::get, AtomicInteger::new);
        holder(AtomicLong.class, long.class, AtomicLong::get, AtomicLong::new);
        holder(StringBuilder.class, String.class, StringBuilder::toString, StringBuilder::new);
        holder(StringBuffer.class, String.class, StringBuffer::toString, StringBuffer::new);
        holder(BitSet.class, long[].class, BitSet::toLongArray, BitSet::valueOf);
        List<Type> buffer = List.of(byte[].class, int.class, int.class, boolean.class, boolean.class, boolean.class);
        mutable(ByteBuffer.class, buffer, JdkTypes::bufferParts, JdkTypes::buffer);
    }

    private void times() {
        holder(Date.class, long.class, Date::getTime, Date::new);
        holder(java.sql.Date.class, long.class, Date::getTime, java.sql.Date::new);
        holder(Time.class, long.class, Date::getTime, Time::new);
        holder(Timestamp.class, Instant.class, Timestamp::toInstant, Timestamp::from);
        choose(
                TimeZone.getTimeZone("UTC").getClass(),
                holder(TimeZone.class, String.class, JdkTypes::zoneId, TimeZone::getTimeZone));
        List<Type> calendar = List.of(long.class, TimeZone.class, boolean.class, int.class, int.class, long.class);
        mutable(GregorianCalendar.class, calendar, JdkTypes::calendarParts, JdkTypes::calendar);
    }

    private void statistics() {
        mutable(
                IntSummaryStatistics.class,
                List.of(long.class, int.class, int.class, long.class),
                sums -> Plan.row(sums.getCount(), sums.getMin(), sums.getMax(), sums.getSum()),
                parts -> new IntSummaryStatistics(
                        (Long) at(parts, 0), (Integer) at(parts, 1), (Integer) at(parts, 2), (Long) at(parts, 3)));
        mutable(
                LongSummaryStatistics.class,
                Collections.nCopies(4, long.class),
                sums -> Plan.row(sums.getCount(), sums.getMin(), sums.getMax(), sums.getSum()),
                parts -> new LongSummaryStatistics(
                        (Long) at(parts, 0), (Long) at(parts, 1), (Long) at(parts, 2), (Long) at(parts, 3)));
        mutable(
                DoubleSummaryStatistics.class,
                List.of(long.class, double.class, double.class, double.class),
                sums -> Plan.row(sums.getCount(), sums.getMin(), sums.getMax(), sums.getSum()),
                parts -> new DoubleSummaryStatistics(
                        (Long) at(parts, 0), (Double) at(parts, 1), (Double) at(parts, 2), (Double) at(parts, 3)));
    }

    private void entry(String name, Object sample, Mutability mutability, BinaryOperator<@Nullable Object> factory) {
        List<Type> slots = List.of(Map.Entry.class.getTypeParameters());
        Class<?> type = sample.getClass();
        Function<Object, @Nullable Object[]> reader = entry -> CollectionPlan.flatten(Set.of(entry));
        add(
                new FactoryPlan(name, type, mutability, slots, 0, reader, parts -> factory.apply(parts[0], parts[1])),
                type);
    }

    /** Enters a mutable class with one part. */
    @SuppressWarnings("unchecked") // Class.cast rejects a box where the class is a primitive.
    private <T, P> Plan holder(Class<T> type, Class<P> slot, Function<T, P> reader, Function<P, T> factory) {
        return mutable(
                type, List.of(slot), value -> Plan.row(reader.apply(value)), parts -> factory.apply((P) at(parts, 0)));
    }

    private <T> Plan mutable(
            Class<T> type,
            List<Type> slots,
            Function<T, @Nullable Object[]> reader,
            Function<@Nullable Object[], Object> factory) {
        return add(
                new FactoryPlan(
                        type.getName(),
                        type,
                        Mutability.MUTABLE,
                        slots,
                        0,
                        value -> reader.apply(type.cast(value)),
                        factory),
                type);
    }

    private <T> void immutable(
            Class<T> type,
            List<Type> slots,
            Function<T, @Nullable Object[]> reader,
            Function<@Nullable Object[], Object> factory) {
        add(
                new FactoryPlan(
                        type.getSimpleName(),
                        type,
                        Mutability.IMMUTABLE,
                        slots,
                        0,
                        value -> reader.apply(type.cast(value)),
                        factory),
                type);
    }

    private static @Nullable Object[] bufferParts(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.capacity()];
        buffer.duplicate().clear().get(bytes);
        boolean bigEndian = buffer.order() == ByteOrder.BIG_ENDIAN;
        return Plan.row(bytes, buffer.position(), buffer.limit(), bigEndian, buffer.isReadOnly(), buffer.isDirect());
    }

    private static ByteBuffer buffer(@Nullable Object[] parts) {
        byte[] bytes = (byte[]) at(parts, 0);
        ByteBuffer buffer =
                (Boolean) at(parts, 5) ? ByteBuffer.allocateDirect(bytes.length).put(bytes) : ByteBuffer.wrap(bytes);
        buffer.position((Integer) at(parts, 1)).limit((Integer) at(parts, 2));
        return ((Boolean) at(parts, 4) ? buffer.asReadOnlyBuffer() : buffer)
                .order((Boolean) at(parts, 3) ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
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
        calendar.setLenient((Boolean) at(parts, 2));
        calendar.setFirstDayOfWeek((Integer) at(parts, 3));
        calendar.setMinimalDaysInFirstWeek((Integer) at(parts, 4));
        calendar.setGregorianChange(new Date((Long) at(parts, 5)));
        calendar.setTimeInMillis((Long) at(parts, 0));
        return calendar;
    }

    private static Object at(@Nullable Object[] parts, int index) {
        return requireNonNull(parts[index]);
    }
}
