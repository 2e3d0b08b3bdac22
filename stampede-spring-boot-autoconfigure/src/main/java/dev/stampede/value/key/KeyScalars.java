package dev.stampede.value.key;

import dev.stampede.value.copy.Fields;
import dev.stampede.value.copy.Scalars;
import java.io.File;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URL;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TimeZone;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The readers of enums and of the JDK's value types, whose fields are closed to reflection. */
final class KeyScalars {

    private static final KeyNode TRUE = new KeyNode("/true");
    private static final KeyNode FALSE = new KeyNode("/false");

    /** Beside {@link Scalars}, the types whose text is all their content. The tag is the name listed here. */
    private static final List<Class<?>> BY_TEXT = List.of(
            ZoneId.class,
            Charset.class,
            Path.class,
            File.class,
            URL.class,
            BitSet.class,
            StringBuilder.class,
            StringBuffer.class,
            OptionalInt.class,
            OptionalLong.class,
            Method.class);

    private KeyScalars() {}

    @SuppressWarnings("EnumOrdinal") // It only indexes this JVM's table; the key holds the name.
    static @Nullable KeyReader reader(Class<?> type) {
        if (Enum.class.isAssignableFrom(type)) {
            Class<?> owner = type.isEnum() ? type : type.getSuperclass();
            Object[] keys = Arrays.stream(owner.getEnumConstants())
                    .map(constant -> new KeyNode(owner.getName(), ((Enum<?>) constant).name()))
                    .toArray();
            return (value, depth) -> keys[((Enum<?>) value).ordinal()];
        } else if (!Fields.isJdk(type)) {
            return null;
        } else if (Path.class.isAssignableFrom(type) && !type.isInstance(Path.of(""))) {
            return null; // The text of a path in an archive does not say which archive.
        } else if (InetAddress.class.isAssignableFrom(type)) {
            // Its text gains a host name once that has been looked up.
            return node(InetAddress.class, InetAddress.class, address -> parts(address.getHostAddress()));
        } else if (type == Boolean.class) {
            return (value, depth) -> (Boolean) value ? TRUE : FALSE;
        } else if (type == Short.class || type == Byte.class) {
            return (value, depth) -> ((Number) value).longValue();
        } else if (type == BigInteger.class) {
            return (value, depth) -> ((BigInteger) value).bitLength() < Long.SIZE
                    ? (Object) ((BigInteger) value).longValue()
                    : new KeyNode(type.getName(), ((BigInteger) value).toString(16));
        } else if (type == Double.class || type == Float.class) {
            // By bits: the JDK's releases print some doubles differently.
            return node(type, Number.class, number -> parts(Double.doubleToLongBits(number.doubleValue())));
        } else if (type == OptionalDouble.class) {
            return node(
                    type,
                    OptionalDouble.class,
                    number -> number.stream().mapToObj(Double::doubleToLongBits).toArray());
        } else if (type == byte[].class) {
            return node(type, byte[].class, bytes -> parts(new String(bytes, StandardCharsets.ISO_8859_1)));
        } else if (type == Class.class) {
            return (value, depth) -> new KeyNode(type.getName(), ((Class<?>) value).getName());
        } else if (type == Pattern.class) {
            return node(type, Pattern.class, pattern -> parts(pattern.pattern(), (long) pattern.flags()));
        } else if (type == Locale.class) {
            return node(
                    type, Locale.class, l -> parts(l.getLanguage(), l.getCountry(), l.getVariant(), l.toLanguageTag()));
        }
        KeyReader time = time(type);
        return time != null
                ? time
                : BY_TEXT.stream()
                        .filter(listed -> listed.isAssignableFrom(type))
                        .findFirst()
                        .or(() -> Optional.<Class<?>>of(type).filter(Scalars::contains))
                        .map(tag -> node(tag, Object.class, value -> parts(value.toString())))
                        .orElse(null);
    }

    @SuppressWarnings("JavaUtilDate")
    private static @Nullable KeyReader time(Class<?> type) {
        if (type == Instant.class) {
            return node(type, Instant.class, instant -> parts(instant.getEpochSecond(), (long) instant.getNano()));
        } else if (type == LocalDate.class) {
            return node(type, LocalDate.class, date -> parts(date.toEpochDay()));
        } else if (type.getName().equals("java.sql.Timestamp")) {
            return node(type, Date.class, date -> parts(Keys.of(date.toInstant())));
        } else if (Date.class.isAssignableFrom(type)) {
            return node(type, Date.class, date -> parts(date.getTime()));
        } else if (TimeZone.class.isAssignableFrom(type)) {
            return (value, depth) -> {
                TimeZone zone = (TimeZone) value;
                if (!zone.hasSameRules(TimeZone.getTimeZone(zone.getID()))) {
                    throw KeyReader.refusal(value, "a time zone with rules of its own");
                }
                return new KeyNode(TimeZone.class.getName(), zone.getID());
            };
        } else if (Calendar.class.isAssignableFrom(type)) {
            return node(
                    Calendar.class,
                    Calendar.class,
                    calendar -> parts(
                            calendar.getCalendarType(),
                            calendar.getTimeInMillis(),
                            Keys.of(calendar.getTimeZone()),
                            (long) calendar.getFirstDayOfWeek(),
                            (long) calendar.getMinimalDaysInFirstWeek(),
                            Keys.of(calendar.isLenient())));
        }
        return null;
    }

    private static <T> KeyReader node(Class<?> tag, Class<T> type, Function<T, Object[]> parts) {
        String name = tag.getName();
        return (value, depth) -> new KeyNode(name, parts.apply(type.cast(value)));
    }

    private static Object[] parts(Object... keys) {
        return keys;
    }
}
