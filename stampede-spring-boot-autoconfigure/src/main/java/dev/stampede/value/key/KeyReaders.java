package dev.stampede.value.key;

import dev.stampede.value.plan.AdaptedPlan;
import dev.stampede.value.plan.Entities;
import dev.stampede.value.plan.Fields;
import dev.stampede.value.plan.JdkTypes;
import dev.stampede.value.plan.LiveTypes;
import dev.stampede.value.plan.PerClass;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.ViewPlan;
import java.lang.reflect.Modifier;
import java.math.BigInteger;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Date;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads any value into a key, with the reader that it has chosen once for the value's class. */
final class KeyReaders implements KeyReader {

    static final KeyReaders ANY = new KeyReaders();

    private static final int MAX_DEPTH = 64;
    private static final KeyNode TRUE = new KeyNode("/true");
    private static final KeyNode FALSE = new KeyNode("/false");

    /** A URI's {@code equals} ignores the case of its scheme, host and escapes. This finds the unusual case. */
    private static final Pattern UNUSUAL_CASE = Pattern.compile("^[^/]*(//[^/]*)?[A-Z]|%.?[a-f]");

    private final PerClass<KeyReader> byClass = new PerClass<>(this::choose);

    private KeyReaders() {}

    @Override
    public Object key(Object value, int depth) {
        if (value instanceof Long || value instanceof String || value instanceof KeyNode || value instanceof UUID) {
            return value;
        } else if (value instanceof Integer number) {
            return number.longValue();
        } else if (depth > MAX_DEPTH) {
            throw KeyReader.refusal(value, "part of a cycle, or nested more than " + MAX_DEPTH + " deep");
        }
        return byClass.get(value.getClass()).key(value, depth);
    }

    /** Returns why no value of a declared class can be a key, whatever it holds, or null. */
    @Nullable
    String objection(Class<?> type) {
        if (type.isPrimitive()) {
            return null;
        }
        // A method whose argument stores its hash code still works, although it runs uncached.
        boolean exact = Modifier.isFinal(type.getModifiers())
                && Fields.of(type).list().stream().noneMatch(field -> Fields.storesHashCode(type, field));
        String reason =
                exact && byClass.get(type) instanceof Refusing refusing ? refusing.reason() : LiveTypes.asKey(type);
        return reason == null ? null : type.getName() + " is " + reason;
    }

    private KeyReader choose(Class<?> type) {
        KeyReader scalar = Enum.class.isAssignableFrom(type) ? ofEnum(type) : ofJdkValue(type);
        if (scalar != null) {
            return scalar;
        } else if (type == ViewPlan.Contents.class) {
            return (value, depth) -> {
                Object collection = ((ViewPlan.Contents) value).collection();
                return Objects.requireNonNull(KeyContainers.reader(collection.getClass(), this))
                        .key(collection, depth);
            };
        }
        AdaptedPlan adapted = AdaptedPlan.of(type);
        String builtIn = adapted != null && adapted.isBuiltIn() ? adapted.type.getName() : "";
        // The adapters of Guava and Joda-Time serve only copies, since elements or fields make a stable key.
        if (adapted != null && !builtIn.matches("(com\\.google\\.common|org\\.joda)\\..*")) {
            return ofSurrogate(adapted);
        }
        String reason = LiveTypes.asKey(type);
        if (reason != null) {
            return new Refusing(reason);
        }
        KeyReader elements = type.isRecord() ? null : KeyContainers.reader(type, this);
        return elements == null ? KeyObjects.reader(type, this) : KeyObjects.ofContainer(type, elements, this);
    }

    @SuppressWarnings("EnumOrdinal") // It only indexes this JVM's table; the key holds the name.
    private static KeyReader ofEnum(Class<?> type) {
        Class<?> owner = type.isEnum() ? type : type.getSuperclass();
        Object[] keys = Arrays.stream(owner.getEnumConstants())
                .map(constant -> new KeyNode(owner.getName(), ((Enum<?>) constant).name()))
                .toArray();
        return (value, depth) -> keys[((Enum<?>) value).ordinal()];
    }

    /** Returns the reader of one of the JDK's value types, whose fields are closed to reflection, or null. */
    private @Nullable KeyReader ofJdkValue(Class<?> type) {
        if (type == Boolean.class) {
            return (value, depth) -> (Boolean) value ? TRUE : FALSE;
        } else if (type == Short.class || type == Byte.class || type == BigInteger.class) {
            return (value, depth) -> value instanceof BigInteger big && big.bitLength() >= Long.SIZE
                    ? new KeyNode(type.getName(), big.toString(16))
                    : (Object) ((Number) value).longValue();
        } else if (Path.class.isAssignableFrom(type) && !type.isInstance(Path.of(""))) {
            return null; // The text of a path in an archive does not say which archive.
        }
        Plan row = JdkTypes.plan(type);
        Function<Object, @Nullable Object[]> parts = row == null ? null : row.key();
        if (row == null || parts == null) {
            return null;
        }
        // A URL equals those of other hosts at its address, and each kind of SQL date equals a plain one.
        boolean alwaysLoose = type == URL.class || type.getSuperclass() == Date.class;
        return (value, depth) -> {
            boolean loose = alwaysLoose
                    || (value instanceof URI
                            && UNUSUAL_CASE.matcher(value.toString()).find());
            return KeyNode.of(row.type.getName(), keys(partsOf(value, parts), depth), null, loose);
        };
    }

    /** A loaded proxy or collection of Hibernate's has the key of its entity or of a plain collection. */
    private KeyReader ofSurrogate(AdaptedPlan plan) {
        String tag = plan.type.getName();
        boolean standsIn = tag.startsWith("org.hibernate.");
        return (value, depth) -> {
            @Nullable Object[] surrogate = partsOf(value, plan::parts);
            if (surrogate[0] instanceof Entities.Association association && association.content() != null) {
                surrogate[0] = association.content();
            }
            Object[] keys = keys(surrogate, depth - 1);
            return standsIn ? KeyNode.loose(keys[0]) : new KeyNode(tag, keys);
        };
    }

    private static @Nullable Object[] partsOf(Object value, Function<Object, @Nullable Object[]> parts) {
        try {
            return parts.apply(value);
        } catch (RuntimeException e) {
            throw KeyReader.refusal(value, "not readable (" + e.getClass().getName() + ")");
        }
    }
}
