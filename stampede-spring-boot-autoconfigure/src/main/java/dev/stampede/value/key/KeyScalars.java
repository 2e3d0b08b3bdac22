package dev.stampede.value.key;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.stampede.value.plan.Scalar;
import dev.stampede.value.plan.Scalars;
import dev.stampede.value.plan.Types;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Date;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The readers of enums and of the JDK's value types, whose fields are closed to reflection. */
final class KeyScalars {

    private static final KeyNode TRUE = new KeyNode("/true");
    private static final KeyNode FALSE = new KeyNode("/false");

    /** Beside the {@link Scalars}, the types whose text is all their content. */
    private static final Set<Class<?>> BY_TEXT = Set.of(
            BitSet.class, StringBuilder.class, StringBuffer.class, OptionalInt.class, OptionalLong.class, Method.class);

    private KeyScalars() {}

    @SuppressWarnings("EnumOrdinal") // It only indexes this JVM's table; the key holds the name.
    static @Nullable KeyReader reader(Class<?> type) {
        if (Enum.class.isAssignableFrom(type)) {
            Class<?> owner = type.isEnum() ? type : type.getSuperclass();
            Object[] keys = Arrays.stream(owner.getEnumConstants())
                    .map(constant -> new KeyNode(owner.getName(), ((Enum<?>) constant).name()))
                    .toArray();
            return (value, depth) -> keys[((Enum<?>) value).ordinal()];
        } else if (!Types.isJdk(type)) {
            return null;
        } else if (Path.class.isAssignableFrom(type) && !type.isInstance(Path.of(""))) {
            return null; // The text of a path in an archive does not say which archive.
        } else if (type == Boolean.class) {
            return (value, depth) -> (Boolean) value ? TRUE : FALSE;
        } else if (type == Short.class || type == Byte.class) {
            return (value, depth) -> ((Number) value).longValue();
        } else if (type == BigInteger.class) {
            return (value, depth) -> ((BigInteger) value).bitLength() < Long.SIZE
                    ? (Object) ((BigInteger) value).longValue()
                    : new KeyNode(type.getName(), ((BigInteger) value).toString(16));
        } else if (type == OptionalDouble.class) {
            return node(
                    type,
                    OptionalDouble.class,
                    number -> number.stream().mapToObj(Double::doubleToLongBits).toArray());
        } else if (type == byte[].class) {
            return node(type, byte[].class, bytes -> parts(new String(bytes, ISO_8859_1)));
        } else if (ByteBuffer.class.isAssignableFrom(type)) {
            return node(
                    ByteBuffer.class,
                    ByteBuffer.class,
                    buffer -> parts(ISO_8859_1.decode(buffer.duplicate()).toString()));
        } else if (BY_TEXT.contains(type)) {
            return node(type, Object.class, value -> parts(value.toString()));
        }
        Scalar<?> scalar = Scalars.of(type);
        Function<Object, Object[]> parts = scalar == null ? null : scalar.key();
        return scalar == null || parts == null ? date(type) : node(scalar.type, Object.class, parts);
    }

    @SuppressWarnings("JavaUtilDate")
    private static @Nullable KeyReader date(Class<?> type) {
        if (type.getName().equals("java.sql.Timestamp")) {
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
