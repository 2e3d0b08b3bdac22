package dev.stampede.value.copy;

import static dev.stampede.value.copy.Level.IMMUTABLE;
import static dev.stampede.value.copy.Level.MUTABLE;
import static java.util.Objects.requireNonNull;

import java.lang.reflect.Type;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.AbstractMap.SimpleEntry;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collections;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The JDK's classes that are a {@link Box}. Their names and parts belong to the stored format. */
@SuppressWarnings({"JavaUtilDate", "JdkObsolete"}) // applications return them
final class Boxes {
    private final Kinds.Table table;

    private Boxes(Kinds.Table table) {
        this.table = table;
    }

    static void enter(Kinds.Table table) {
        Boxes boxes = new Boxes(table);
        boxes.holders();
        boxes.times();
        boxes.collections();
        boxes.constants();
    }

    private void holders() {
        generic(Optional.class, IMMUTABLE, o -> row(((Optional<?>) o).orElse(null)), p -> Optional.ofNullable(p[0]));
        generic(AtomicReference.class, MUTABLE, a -> row(a.get()), p -> new AtomicReference<>(p[0]));
        generic(SimpleImmutableEntry.class, IMMUTABLE, Boxes::entry, p -> new SimpleImmutableEntry<>(p[0], p[1]));
        generic(SimpleEntry.class, MUTABLE, Boxes::entry, p -> new SimpleEntry<>(p[0], p[1]));
        List<Type> pair = List.of(Map.Entry.class.getTypeParameters());
        table.add(
                new Box(
                        "Map.entry",
                        Map.Entry.class,
                        IMMUTABLE,
                        pair,
                        0,
                        Boxes::entry,
                        p -> Map.entry(at(p, 0), at(p, 1))),
                Map.entry(0, 0).getClass());
        one(AtomicBoolean.class, boolean.class, AtomicBoolean::get, AtomicBoolean::new);
        one(AtomicInteger.class, int.class, AtomicInteger::get, AtomicInteger::new);
        one(AtomicLong.class, long.class, AtomicLong::get, AtomicLong::new);
        one(StringBuilder.class, String.class, StringBuilder::toString, StringBuilder::new);
        one(StringBuffer.class, String.class, StringBuffer::toString, StringBuffer::new);
        one(BitSet.class, long[].class, BitSet::toLongArray, BitSet::valueOf);
        plain(
                OptionalInt.class,
                IMMUTABLE,
                List.of(Integer.class),
                o -> row(o.isPresent() ? o.getAsInt() : null),
                p -> p[0] instanceof Integer n ? OptionalInt.of(n) : OptionalInt.empty());
        plain(
                OptionalLong.class,
                IMMUTABLE,
                List.of(Long.class),
                o -> row(o.isPresent() ? o.getAsLong() : null),
                p -> p[0] instanceof Long n ? OptionalLong.of(n) : OptionalLong.empty());
        plain(
                OptionalDouble.class,
                IMMUTABLE,
                List.of(Double.class),
                o -> row(o.isPresent() ? o.getAsDouble() : null),
                p -> p[0] instanceof Double n ? OptionalDouble.of(n) : OptionalDouble.empty());
    }

    private void times() {
        one(Date.class, long.class, Date::getTime, Date::new);
        one(java.sql.Date.class, long.class, Date::getTime, java.sql.Date::new);
        one(Time.class, long.class, Date::getTime, Time::new);
        plain(Timestamp.class, MUTABLE, List.of(long.class, int.class), t -> row(t.getTime(), t.getNanos()), p -> {
            Timestamp timestamp = new Timestamp((Long) at(p, 0));
            timestamp.setNanos((Integer) at(p, 1));
            return timestamp;
        });
        table.add(
                new Box(
                        "TimeZone",
                        TimeZone.class,
                        MUTABLE,
                        List.of(String.class),
                        0,
                        Boxes::zone,
                        p -> TimeZone.getTimeZone((String) at(p, 0))),
                TimeZone.getTimeZone("UTC").getClass());
        List<Type> slots = List.of(long.class, TimeZone.class, boolean.class, int.class, int.class, long.class);
        plain(
                GregorianCalendar.class,
                MUTABLE,
                slots,
                c -> row(
                        c.getTimeInMillis(),
                        c.getTimeZone(),
                        c.isLenient(),
                        c.getFirstDayOfWeek(),
                        c.getMinimalDaysInFirstWeek(),
                        c.getGregorianChange().getTime()),
                Boxes::calendar);
    }

    private void collections() {
        Shape listOf = list("List.of", IMMUTABLE, List::of);
        Shape toList = list("Stream.toList", IMMUTABLE, p -> Arrays.stream(p).toList());
        // One class serves both, but only the second may be asked about null.
        Kind either = value ->
                Arrays.asList(Container.contents(value)).contains(null) || List.copyOf((List<?>) value) != value
                        ? toList
                        : listOf;
        table.choose(List.of().getClass(), either);
        table.choose(List.of(0).getClass(), listOf);
        table.choose(Arrays.asList(0, 0).getClass(), list("Arrays.asList", MUTABLE, Arrays::asList));
        table.choose(
                Collections.singletonList(0).getClass(),
                list("singletonList", IMMUTABLE, p -> Collections.singletonList(p[0])));
        table.add(
                new Box(
                        "singleton",
                        Set.class,
                        IMMUTABLE,
                        Container.ELEMENT,
                        0,
                        Container::contents,
                        p -> Collections.singleton(p[0])),
                Collections.singleton(0).getClass());
        table.add(
                new Box(
                        "singletonMap",
                        Map.class,
                        IMMUTABLE,
                        Container.ENTRY,
                        0,
                        Container::contents,
                        p -> Collections.singletonMap(p[0], p[1])),
                Collections.singletonMap(0, 0).getClass());
    }

    private void constants() {
        Map.of(
                        "emptyList", Collections.emptyList(),
                        "emptySet", Collections.emptySet(),
                        "emptyMap", Collections.emptyMap(),
                        "emptySortedSet", Collections.emptySortedSet(),
                        "emptySortedMap", Collections.emptySortedMap(),
                        "reverseOrder", Collections.reverseOrder(),
                        "caseInsensitiveOrder", String.CASE_INSENSITIVE_ORDER)
                .forEach((name, instance) -> table.add(Box.constant(name, instance), instance.getClass()));
    }

    private Shape list(String name, Level level, Function<@Nullable Object[], Object> close) {
        return table.add(new Box(name, List.class, level, Container.ELEMENT, 1, Container::contents, close));
    }

    /** A mutable class with one part. */
    @SuppressWarnings("unchecked") // Class.cast rejects a box where the class is a primitive
    private <T, P> void one(Class<T> type, Class<P> slot, Function<T, P> open, Function<P, T> close) {
        plain(type, MUTABLE, List.of(slot), value -> row(open.apply(value)), p -> close.apply((P) at(p, 0)));
    }

    /** A class with one part for each of its type variables. */
    private <T> void generic(
            Class<T> type,
            Level level,
            Function<T, @Nullable Object[]> open,
            Function<@Nullable Object[], Object> close) {
        plain(type, level, List.of(type.getTypeParameters()), open, close);
    }

    private <T> void plain(
            Class<T> type,
            Level level,
            List<? extends Type> slots,
            Function<T, @Nullable Object[]> open,
            Function<@Nullable Object[], Object> close) {
        String name = (type.getPackageName().equals("java.sql") ? "sql." : "") + type.getSimpleName();
        table.add(new Box(name, type, level, slots, 0, open, close), type);
    }

    private static @Nullable Object[] entry(Map.Entry<?, ?> entry) {
        return row(entry.getKey(), entry.getValue());
    }

    private static @Nullable Object[] zone(TimeZone zone) {
        if (!zone.equals(TimeZone.getTimeZone(zone.getID()))) {
            throw new Refusal("is a TimeZone with rules of its own");
        }
        return row(zone.getID());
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

    private static @Nullable Object[] row(@Nullable Object... parts) {
        return parts;
    }

    private static Object at(@Nullable Object[] parts, int index) {
        return requireNonNull(parts[index]);
    }
}
