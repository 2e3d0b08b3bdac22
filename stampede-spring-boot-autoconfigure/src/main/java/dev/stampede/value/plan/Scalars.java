package dev.stampede.value.plan;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.temporal.ChronoField.PROLEPTIC_MONTH;

import dev.stampede.value.bytes.Input;
import dev.stampede.value.bytes.Output;
import java.io.File;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.security.PublicKey;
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
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The table of the JDK's immutable value types. A row says how a value is stored, what it weighs and what its key is.
 * Stored forms belong to the format in Redis, and keys must be the same in every release.
 */
public final class Scalars {

    private static final Map<Class<?>, Scalar<?>> ROWS = new LinkedHashMap<>();

    static {
        numbers();
        times();
        others();
    }

    private Scalars() {}

    /** Returns the row of a class of the JDK, which may be that of a supertype such as {@code ZoneId}, or null. */
    public static @Nullable Scalar<?> of(Class<?> type) {
        Scalar<?> exact = ROWS.get(type);
        if (exact != null || !Types.isJdk(type)) {
            return exact;
        }
        return ROWS.values().stream()
                .filter(row -> row.type != Object.class && row.type.isAssignableFrom(type))
                .findFirst()
                .orElse(null);
    }

    /** Estimates the bytes of a string. Reading all of it to find a wide character would take too long. */
    public static long size(String text) {
        int length = text.length();
        return 40 + (length > 0 && text.charAt(length / 2) > 0xFF ? 2L * length : length * 4L / 3);
    }

    static Collection<Scalar<?>> all() {
        return ROWS.values();
    }

    private static void numbers() {
        row(Boolean.class, StoredForm.BOOLEAN).weighs(0);
        row(Character.class, StoredForm.CHAR);
        row(Byte.class, StoredForm.BYTE);
        row(Short.class, StoredForm.SHORT);
        row(Integer.class, StoredForm.INT).weighs(16);
        row(Long.class, StoredForm.LONG);
        // Keys go by bits, because the JDK's releases print some doubles differently.
        row(Float.class, StoredForm.FLOAT).key(number -> parts(Double.doubleToLongBits(number.doubleValue())));
        row(Double.class, StoredForm.DOUBLE).key(number -> parts(Double.doubleToLongBits(number)));
        row(BigInteger.class, Scalars::writeInteger, in -> new BigInteger(in.readBytes()))
                .weighs(number -> 56L + number.bitLength() / 8);
        // A small decimal takes 40 bytes, and up to 170 with its BigInteger and the text that it keeps once printed.
        row(BigDecimal.class, Scalars::writeDecimal, Scalars::readDecimal)
                .weighs(number -> number.precision() > 18 ? 128 + number.precision() * 4L / 5 : 84);
        text(MathContext.class, MathContext::toString, MathContext::new);
        local(OptionalInt.class);
        local(OptionalLong.class);
        local(OptionalDouble.class)
                .key(box -> box.stream().mapToObj(Double::doubleToLongBits).toArray());
    }

    private static void times() {
        row(
                        Instant.class,
                        (out, time) -> out.writeLong(time.getEpochSecond()).writeLong(time.getNano()),
                        in -> Instant.ofEpochSecond(in.readLong(), in.readInt()))
                .key(time -> parts(time.getEpochSecond(), (long) time.getNano()));
        row(
                Duration.class,
                (out, span) -> out.writeLong(span.getSeconds()).writeLong(span.getNano()),
                in -> Duration.ofSeconds(in.readLong(), in.readInt()));
        number(LocalDate.class, LocalDate::toEpochDay, LocalDate::ofEpochDay).key(date -> parts(date.toEpochDay()));
        number(LocalTime.class, LocalTime::toNanoOfDay, LocalTime::ofNanoOfDay);
        row(LocalDateTime.class, Scalars::writeLocal, Scalars::readLocal).weighs(72);
        row(OffsetDateTime.class, Scalars::writeOffset, Scalars::readOffset).weighs(96);
        row(ZonedDateTime.class, Scalars::writeZoned, Scalars::readZoned).weighs(168);
        number(Year.class, Year::getValue, year -> Year.of((int) year));
        number(YearMonth.class, month -> month.getLong(PROLEPTIC_MONTH), YearMonth.of(0, 1)::plusMonths);
        text(MonthDay.class, MonthDay::toString, MonthDay::parse);
        text(OffsetTime.class, OffsetTime::toString, OffsetTime::parse);
        text(Period.class, Period::toString, Period::parse);
        text(ZoneId.class, ZoneId::getId, ZoneId::of);
        local(DateTimeFormatter.class).weighs(1000).key(null);
    }

    private static void others() {
        row(String.class, Output::writeString, Input::readString).weighs(Scalars::size);
        row(
                UUID.class,
                (out, id) -> out.writeFixed(id.getMostSignificantBits()).writeFixed(id.getLeastSignificantBits()),
                in -> new UUID(in.readFixed(), in.readFixed()));
        text(Currency.class, Currency::getCurrencyCode, Currency::getInstance);
        text(Charset.class, Charset::name, Charset::forName);
        text(Locale.class, Scalars::languageTag, Locale::forLanguageTag)
                .key(locale ->
                        parts(locale.getLanguage(), locale.getCountry(), locale.getVariant(), locale.toLanguageTag()));
        text(URI.class, URI::toString, URI::create).weighs(uri -> 160 + 2 * size(uri.toString()));
        // A compiled pattern has a node for most characters, and a table of 256 bytes for each pair of brackets.
        local(Pattern.class)
                .weighs(pattern -> 1000 + 64L * pattern.pattern().length())
                .key(pattern -> parts(pattern.pattern(), (long) pattern.flags()));
        local(PublicKey.class).weighs(2000).key(key -> parts(new String(key.getEncoded(), ISO_8859_1)));
        local(URL.class).weighs(url -> 160 + 2 * size(url.toString()));
        local(File.class).weighs(file -> 32 + size(file.toString()));
        local(Path.class).weighs(path -> 64 + 2 * size(path.toString()));
        // The text of an address gains a host name once that has been looked up.
        local(InetAddress.class).weighs(160).key(address -> parts(address.getHostAddress()));
        local(InetSocketAddress.class).weighs(200).key(null);
        local(Method.class).weighs(0);
        local(Object.class).key(null);
        // The codec names a class itself, since only it knows which classes to trust.
        local(Class.class).weighs(0).key(type -> parts(type.getName()));
    }

    private static <T> Scalar<T> row(Class<T> type, BiConsumer<Output, T> writer, Function<Input, T> reader) {
        return row(type, new StoredForm<>(writer, reader));
    }

    private static <T> Scalar<T> row(Class<T> type, StoredForm<T> form) {
        return add(type.getSimpleName(), type).stored(form);
    }

    /** Enters a type that is stored as a whole number. */
    private static <T> Scalar<T> number(Class<T> type, ToLongFunction<T> to, LongFunction<T> from) {
        return row(type, StoredForm.number(to, from));
    }

    private static <T> Scalar<T> text(Class<T> type, Function<T, String> print, Function<String, T> parse) {
        return row(type, (out, value) -> out.writeString(print.apply(value)), in -> parse.apply(in.readString()));
    }

    /** Enters a type whose values stay in their JVM. */
    private static <T> Scalar<T> local(Class<T> type) {
        return add(null, type);
    }

    private static <T> Scalar<T> add(@Nullable String name, Class<T> type) {
        Scalar<T> row = new Scalar<>(name, type);
        ROWS.put(type, row);
        return row;
    }

    private static Object[] parts(Object... keys) {
        return keys;
    }

    private static void writeInteger(Output out, BigInteger number) {
        out.writeBytes(number.toByteArray());
    }

    private static void writeDecimal(Output out, BigDecimal number) {
        boolean isLong = number.precision() <= 18;
        out.writeLong(2L * number.scale() + (isLong ? 0 : 1));
        if (isLong) {
            out.writeLong(number.scaleByPowerOfTen(number.scale()).longValue());
        } else {
            writeInteger(out, number.unscaledValue());
        }
    }

    private static BigDecimal readDecimal(Input in) {
        long header = in.readLong();
        int scale = Math.toIntExact(header >> 1);
        return (header & 1) == 0
                ? BigDecimal.valueOf(in.readLong(), scale)
                : new BigDecimal(new BigInteger(in.readBytes()), scale);
    }

    @SuppressWarnings("JavaLocalDateTimeGetNano") // The epoch second holds the rest of the time.
    private static Output writeLocal(Output out, LocalDateTime time) {
        return out.writeLong(time.toEpochSecond(ZoneOffset.UTC)).writeLong(time.getNano());
    }

    private static LocalDateTime readLocal(Input in) {
        return LocalDateTime.ofEpochSecond(in.readLong(), in.readInt(), ZoneOffset.UTC);
    }

    private static Output writeOffset(Output out, OffsetDateTime time) {
        return writeLocal(out, time.toLocalDateTime())
                .writeLong(time.getOffset().getTotalSeconds());
    }

    private static OffsetDateTime readOffset(Input in) {
        return OffsetDateTime.of(readLocal(in), ZoneOffset.ofTotalSeconds(in.readInt()));
    }

    private static void writeZoned(Output out, ZonedDateTime time) {
        writeOffset(out, time.toOffsetDateTime()).writeString(time.getZone().getId());
    }

    private static ZonedDateTime readZoned(Input in) {
        OffsetDateTime time = readOffset(in);
        return ZonedDateTime.ofStrict(time.toLocalDateTime(), time.getOffset(), ZoneId.of(in.readString()));
    }

    private static String languageTag(Locale locale) {
        String tag = locale.toLanguageTag();
        if (!Locale.forLanguageTag(tag).equals(locale)) {
            throw new Refusal("is a Locale that does not read back from its language tag. Use a well-formed one");
        }
        return tag;
    }
}
