package dev.stampede.value.plan;

import static dev.stampede.value.plan.Mutability.IMMUTABLE;
import static dev.stampede.value.plan.Mutability.MUTABLE;
import static java.util.Objects.requireNonNull;

import dev.stampede.value.plan.FactoryPlan.Maker;
import dev.stampede.value.plan.FactoryPlan.Reader;
import java.lang.reflect.Type;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.AbstractMap.SimpleEntry;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.BitSet;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The rows of {@link JdkTypes} for the classes that have a fixed number of parts. Each row gives the types of the parts,
 * a reader that takes an object apart, and a maker that builds one from the parts in the same order.
 */
@SuppressWarnings({"JavaUtilDate", "JdkObsolete"}) // Applications return them.
final class JdkHolders {

    private final TypeTable table;

    JdkHolders(TypeTable table) {
        this.table = table;
    }

    void addAll() {
        optional();
        entry(IMMUTABLE, Map::entry);
        entry(IMMUTABLE, SimpleImmutableEntry::new);
        entry(MUTABLE, SimpleEntry::new);
        onePart(AtomicBoolean.class, boolean.class, AtomicBoolean::get, AtomicBoolean::new);
        onePart(AtomicInteger.class, int.class, AtomicInteger::get, AtomicInteger::new);
        onePart(AtomicLong.class, long.class, AtomicLong::get, AtomicLong::new);
        onePart(BitSet.class, long[].class, BitSet::toLongArray, BitSet::valueOf);
        keyed(StringBuilder.class, String.class, StringBuilder::toString, StringBuilder::new);
        keyed(StringBuffer.class, String.class, StringBuffer::toString, StringBuffer::new);
        keyed(Date.class, long.class, Date::getTime, Date::new);
        keyed(java.sql.Date.class, long.class, Date::getTime, java.sql.Date::new);
        keyed(Time.class, long.class, Date::getTime, Time::new);
        keyed(Timestamp.class, Instant.class, Timestamp::toInstant, Timestamp::from);
        timeZone();
    }

    private void optional() {
        add(
                Optional.class,
                IMMUTABLE,
                List.of(Optional.class.getTypeParameters()),
                box -> Plan.row(((Optional<?>) box).orElse(null)),
                parts -> Optional.ofNullable(parts[0]));
    }

    private void timeZone() {
        Function<TimeZone, String> id = zone -> {
            if (!zone.equals(TimeZone.getTimeZone(zone.getID()))) {
                throw new Refusal("is a TimeZone with rules of its own. Use a ZoneId");
            }
            return zone.getID();
        };
        Plan plan = keyed(TimeZone.class, String.class, id, TimeZone::getTimeZone);
        table.choose(TimeZone.getTimeZone("UTC").getClass(), plan);
    }

    /** Enters the class of the map entries that a factory makes. */
    private void entry(Mutability mutability, BinaryOperator<@Nullable Object> factory) {
        Class<?> type = requireNonNull(factory.apply(0, 0)).getClass();
        List<Type> slots = List.of(Map.Entry.class.getTypeParameters());
        Maker maker = parts -> factory.apply(parts[0], parts[1]);
        add(type, mutability, slots, entry -> CollectionPlan.flatten(List.of(entry)), maker);
    }

    /** Enters a mutable class with one part, which is also its key. */
    private <T, P> Plan keyed(Class<T> type, Class<P> slot, Function<T, P> get, Function<P, T> of) {
        return onePart(type, slot, get, of).keyedByParts();
    }

    /** Enters a mutable class with one part, which is never null. */
    @SuppressWarnings("unchecked") // The slot gives the type of the part.
    private <T, P> FactoryPlan onePart(Class<T> type, Class<P> slot, Function<T, P> get, Function<P, T> of) {
        Maker maker = parts -> of.apply((P) requireNonNull(parts[0]));
        return add(type, MUTABLE, List.of(slot), box -> Plan.row(get.apply(box)), maker);
    }

    private <T> FactoryPlan add(Class<T> type, Mutability how, List<Type> slots, Reader<T> reader, Maker maker) {
        // Two classes are named Date.
        String name = type.getPackageName().equals("java.sql") ? type.getName() : type.getSimpleName();
        return table.add(new FactoryPlan(name, type, how, slots, reader, maker), type);
    }
}
