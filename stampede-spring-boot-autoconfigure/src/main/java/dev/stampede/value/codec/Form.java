package dev.stampede.value.codec;

import static dev.stampede.value.codec.Json.int32;
import static dev.stampede.value.codec.Json.int64;
import static dev.stampede.value.codec.Json.next;
import static dev.stampede.value.codec.Json.string;
import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.checkIndex;

import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * How a value without parts is written, as one JSON token or a few. All of this belongs to the stored format.
 *
 * @param reader starts at the value's first token and stops at its last
 */
record Form(String name, BiConsumer<JsonGenerator, Object> writer, Function<JsonParser, ?> reader) {
    private static final Map<Class<?>, Form> BY_CLASS = new HashMap<>();
    private static final Map<String, Form> BY_NAME = new HashMap<>();

    static {
        add(String.class, JsonGenerator::writeString, Json::string);
        add(Boolean.class, JsonGenerator::writeBoolean, JsonParser::getBooleanValue);
        add(Long.class, (out, n) -> out.writeNumber(n.longValue()), Json::int64);
        add(Integer.class, (out, n) -> out.writeNumber(n.intValue()), Json::int32);
        add(Short.class, (out, n) -> out.writeNumber(n.intValue()), in ->
                (short) within(in, Short.MIN_VALUE, Short.MAX_VALUE));
        add(Byte.class, (out, n) -> out.writeNumber(n.intValue()), in ->
                (byte) within(in, Byte.MIN_VALUE, Byte.MAX_VALUE));
        add(Character.class, (out, c) -> out.writeNumber((int) c), in -> (char) within(in, 0, Character.MAX_VALUE));
        // NaN and the infinities are written as strings.
        add(
                Double.class,
                (out, n) -> out.writeNumber(n.doubleValue()),
                in -> in.hasToken(JsonToken.VALUE_NUMBER_FLOAT) ? in.getDoubleValue() : Double.parseDouble(string(in)));
        add(
                Float.class,
                (out, n) -> out.writeNumber(n.floatValue()),
                in -> in.hasToken(JsonToken.VALUE_NUMBER_FLOAT) ? in.getFloatValue() : Float.parseFloat(string(in)));

        text(BigDecimal.class, BigDecimal::toString, BigDecimal::new);
        text(BigInteger.class, BigInteger::toString, BigInteger::new);
        text(UUID.class, UUID::toString, UUID::fromString);
        text(URI.class, URI::toString, URI::create);
        text(Locale.class, Locale::toLanguageTag, Locale::forLanguageTag);
        text(Currency.class, Currency::getCurrencyCode, Currency::getInstance);
        text(Charset.class, Charset::name, Charset::forName);
        text(ZoneId.class, ZoneId::getId, ZoneId::of);
        text(ZoneOffset.class, ZoneOffset::getId, ZoneOffset::of);
        text(Duration.class, Duration::toString, Duration::parse);
        text(Period.class, Period::toString, Period::parse);
        text(MonthDay.class, MonthDay::toString, MonthDay::parse);
        text(OffsetTime.class, OffsetTime::toString, OffsetTime::parse);

        // Numbers, because parsing a date's text takes longer than all the rest of a bean.
        add(Year.class, (out, year) -> out.writeNumber(year.getValue()), in -> Year.of(int32(in)));
        add(
                YearMonth.class,
                (out, month) -> out.writeNumber(month.getYear()).writeNumber(month.getMonthValue()),
                in -> YearMonth.of(int32(in), int32(next(in))));
        add(
                Instant.class,
                (out, time) -> out.writeNumber(time.getEpochSecond()).writeNumber(time.getNano()),
                in -> Instant.ofEpochSecond(int64(in), int32(next(in))));
        add(LocalDate.class, (out, date) -> out.writeNumber(date.toEpochDay()), in -> LocalDate.ofEpochDay(int64(in)));
        add(
                LocalTime.class,
                (out, time) -> out.writeNumber(time.toNanoOfDay()),
                in -> LocalTime.ofNanoOfDay(int64(in)));
        add(LocalDateTime.class, Form::writeLocal, Form::readLocal);
        add(
                OffsetDateTime.class,
                (out, time) -> writeLocal(out, time.toLocalDateTime())
                        .writeString(time.getOffset().getId()),
                in -> OffsetDateTime.of(readLocal(in), ZoneOffset.of(string(next(in)))));
        add(
                ZonedDateTime.class,
                (out, time) -> writeLocal(out, time.toLocalDateTime())
                        .writeString(time.getOffset().getId())
                        .writeString(time.getZone().getId()),
                in -> ZonedDateTime.ofStrict(
                        readLocal(in), ZoneOffset.of(string(next(in))), ZoneId.of(string(next(in)))));
    }

    static @Nullable Form named(String name) {
        return BY_NAME.get(name);
    }

    /** The form of a value, or null if it has none. */
    static @Nullable Form ofValue(Object value) {
        if (value instanceof Enum<?> constant) {
            return ofEnum(constant.getDeclaringClass());
        }
        Form exact = BY_CLASS.get(value.getClass());
        if (exact == null && (value instanceof ZoneId || value instanceof Charset)) {
            return BY_CLASS.get(value instanceof ZoneId ? ZoneId.class : Charset.class);
        }
        return exact;
    }

    /** The form that every value of a declared type has, so that it needs no tag; or null. */
    static @Nullable Form ofSlot(Type slot) {
        if (!(slot instanceof Class<?> type)) {
            return null;
        }
        return type.isEnum()
                ? ofEnum(type)
                : BY_CLASS.get(methodType(type).wrap().returnType());
    }

    static <E extends Enum<E>> Form ofEnum(Class<?> type) {
        @SuppressWarnings("unchecked") // valueOf checks
        Class<E> constants = (Class<E>) type;
        return new Form(
                type.getName(),
                (out, constant) -> out.writeString(((Enum<?>) constant).name()),
                in -> Enum.valueOf(constants, string(in)));
    }

    @SuppressWarnings("unchecked") // A form is found by the class of what it is given.
    private static <T> void add(Class<T> type, BiConsumer<JsonGenerator, T> writer, Function<JsonParser, T> reader) {
        Form form = new Form(type.getSimpleName(), (BiConsumer<JsonGenerator, Object>) writer, reader);
        BY_CLASS.put(type, form);
        BY_NAME.put(form.name, form);
    }

    private static <T> void text(Class<T> type, Function<T, String> print, Function<String, T> parse) {
        add(type, (out, value) -> out.writeString(print.apply(value)), in -> parse.apply(string(in)));
    }

    private static int within(JsonParser in, int min, int max) {
        return min + checkIndex(int32(in) - min, max - min + 1);
    }

    private static JsonGenerator writeLocal(JsonGenerator out, LocalDateTime time) {
        return out.writeNumber(time.toLocalDate().toEpochDay())
                .writeNumber(time.toLocalTime().toNanoOfDay());
    }

    private static LocalDateTime readLocal(JsonParser in) {
        return LocalDateTime.of(LocalDate.ofEpochDay(int64(in)), LocalTime.ofNanoOfDay(int64(next(in))));
    }
}
