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
import java.util.List;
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

    private static final List<Class<?>> OTHERS =
            List.of(OptionalDouble.class, byte[].class, ByteBuffer.class, Date.class, TimeZone.class, Calendar.class);

    private KeyScalars() {}

    @SuppressWarnings("EnumOrdinal") // It only indexes this JVM's table; the key holds the name.
    static @Nullable KeyReader reader(Class<?> type) {
        if (Enum.class.isAssignableFrom(type)) {
            Class<?> owner = type.isEnum() ? type : type.getSuperclass();
            Object[] keys = Arrays.stream(owner.getEnumConstants())
                    .map(constant -> node(owner, ((Enum<?>) constant).name()))
                    .toArray();
            return (value, depth) -> keys[((Enum<?>) value).ordinal()];
        } else if (!Types.isJdk(type) || (Path.class.isAssignableFrom(type) && !type.isInstance(Path.of("")))) {
            return null; // The text of a path in an archive does not say which archive.
        } else if (type == Boolean.class) {
            return (value, depth) -> (Boolean) value ? TRUE : FALSE;
        } else if (type == Short.class || type == Byte.class || type == BigInteger.class) {
            return (value, depth) -> value instanceof BigInteger big && big.bitLength() >= Long.SIZE
                    ? node(type, big.toString(16))
                    : (Object) ((Number) value).longValue();
        } else if (BY_TEXT.contains(type)) {
            return (value, depth) -> node(type, value.toString());
        } else if (OTHERS.stream().anyMatch(other -> other.isAssignableFrom(type))) {
            return (value, depth) -> other(value);
        }
        Scalar<?> scalar = Scalars.of(type);
        Function<Object, Object[]> parts = scalar == null ? null : scalar.key();
        return scalar == null || parts == null ? null : (value, depth) -> node(scalar.type, parts.apply(value));
    }

    @SuppressWarnings("JavaUtilDate")
    private static KeyNode other(Object value) {
        Class<?> type = value.getClass();
        if (value instanceof OptionalDouble number) {
            return node(type, number.stream().mapToObj(Double::doubleToLongBits).toArray());
        } else if (value instanceof byte[] bytes) {
            return node(type, new String(bytes, ISO_8859_1));
        } else if (value instanceof ByteBuffer buffer) {
            return node(ByteBuffer.class, ISO_8859_1.decode(buffer.duplicate()).toString());
        } else if (value instanceof Date date) {
            return node(type, type.getName().equals("java.sql.Timestamp") ? Keys.of(date.toInstant()) : date.getTime());
        } else if (value instanceof TimeZone zone) {
            if (!zone.hasSameRules(TimeZone.getTimeZone(zone.getID()))) {
                throw KeyReader.refusal(value, "a time zone with rules of its own");
            }
            return node(TimeZone.class, zone.getID());
        }
        Calendar calendar = (Calendar) value;
        return node(
                Calendar.class,
                calendar.getCalendarType(),
                calendar.getTimeInMillis(),
                Keys.of(calendar.getTimeZone()),
                (long) calendar.getFirstDayOfWeek(),
                (long) calendar.getMinimalDaysInFirstWeek(),
                Keys.of(calendar.isLenient()));
    }

    private static KeyNode node(Class<?> tag, Object... parts) {
        return new KeyNode(tag.getName(), parts);
    }
}
