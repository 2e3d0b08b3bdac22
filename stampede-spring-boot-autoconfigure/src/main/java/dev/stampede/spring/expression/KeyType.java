package dev.stampede.spring.expression;

import dev.stampede.value.key.Keys;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.ConversionException;
import org.springframework.format.datetime.standard.DateTimeFormatterRegistrar;
import org.springframework.format.support.DefaultFormattingConversionService;
import org.springframework.util.ClassUtils;

/** What the types tell about a family of keys: enough to see that an eviction can never match a reader. */
public final class KeyType {

    /** How far element types are followed, since a type may contain itself. */
    static final int MAX_NESTING = 4;

    /** Stands for the arguments of a method that has none. It is a key already, so a hit need not build one. */
    static final Object NO_ARGUMENTS = Keys.ofAll();

    private static final KeyType UNKNOWN = new KeyType(Object.class, null, null);
    private static final Set<Class<?>> INTEGERS = Set.of(Integer.class, Short.class, Byte.class, BigInteger.class);
    private static final Set<Class<?>> CONTAINERS = Set.of(ArrayList.class, HashSet.class, HashMap.class);

    private final Class<?> type;

    /** The parts of a key with a fixed number of them. */
    private final @Nullable List<KeyType> parts;

    /** The elements of a collection or array. */
    private final @Nullable KeyType element;

    private KeyType(Class<?> type, @Nullable List<KeyType> parts, @Nullable KeyType element) {
        this.type = type;
        this.parts = parts;
        this.element = element;
    }

    /** The shape of keys of a declared type. */
    public static KeyType ofType(ResolvableType type) {
        return ofType(type, 0);
    }

    private static KeyType ofType(ResolvableType type, int depth) {
        ResolvableType element =
                type.isArray() ? type.getComponentType() : type.asCollection().getGeneric();
        boolean known = element.resolve() != null && depth < MAX_NESTING;
        return new KeyType(type.toClass(), null, known ? ofType(element, depth + 1) : null);
    }

    /** Says why no value of a declared type can be a key, for itself or for what it holds, or returns null. */
    public static @Nullable String objection(ResolvableType type) {
        return objection(type, 0);
    }

    private static @Nullable String objection(ResolvableType type, int depth) {
        Class<?> declared = type.resolve();
        if (declared == null || declared.isPrimitive() || declared == String.class || depth > MAX_NESTING) {
            return null;
        }
        List<ResolvableType> contents = new ArrayList<>(List.of(
                type.getComponentType(),
                type.asCollection().getGeneric(),
                type.asMap().getGeneric(0),
                type.asMap().getGeneric(1),
                type.as(Optional.class).getGeneric()));
        if (declared.isRecord()) {
            for (RecordComponent component : declared.getRecordComponents()) {
                contents.add(DeclaredProperties.returnType(type, component.getAccessor()));
            }
        }
        String objection = Keys.objection(declared);
        for (int i = 0; objection == null && i < contents.size(); i++) {
            objection = objection(contents.get(i), depth + 1);
        }
        return objection;
    }

    /** The shape of {@code Keys.ofAll(parts)}. */
    public static KeyType ofValues(@Nullable Object... parts) {
        return parts.length == 1
                ? ofValue(parts[0])
                : ofParts(Arrays.stream(parts).map(KeyType::ofPart).toList());
    }

    /** The shape of one value's key. The elements of a list or an array are its parts. */
    public static KeyType ofValue(@Nullable Object value) {
        List<?> parts = NO_ARGUMENTS.equals(value) ? List.of() : partsOf(value);
        return parts == null
                ? ofPart(value)
                : new KeyType(
                        Objects.requireNonNull(value).getClass(),
                        parts.stream().map(KeyType::ofPart).toList(),
                        null);
    }

    /** Returns the elements of a list or an array of objects, and null for any other value. */
    static @Nullable List<?> partsOf(@Nullable Object value) {
        return value instanceof Object[] array ? Arrays.asList(array) : value instanceof List<?> list ? list : null;
    }

    private static KeyType ofPart(@Nullable Object value) {
        return value == null ? UNKNOWN : new KeyType(value.getClass(), null, null);
    }

    /** Returns the type of the elements of an array or an {@code Iterable}. */
    public static ResolvableType element(ResolvableType type) {
        return type.isArray()
                ? type.getComponentType()
                : type.as(Iterable.class).getGeneric();
    }

    /** Returns whether a value of this shape, or one of its parts, may be a Kotlin value class in its box. */
    boolean mayHaveBoxes() {
        if (parts != null) {
            return parts.stream().anyMatch(KeyType::mayHaveBoxes);
        } else if (element != null && family() == ArrayList.class) {
            return element.mayHaveBoxes();
        }
        boolean open = type.isInterface() || type == Object.class || family() == ArrayList.class;
        return KotlinDetector.isKotlinPresent() && (open || ValueClasses.isValueClass(type));
    }

    static KeyType ofParts(List<KeyType> parts) {
        return new KeyType(List.class, parts, null);
    }

    /** Returns the number of parts that the declared types give every key. */
    public int length() {
        return parts == null ? 1 : parts.size();
    }

    /** Returns whether keys of this shape are longer than the other's, and may begin with one of those. */
    public boolean startsWith(KeyType shorter) {
        int length = shorter.length();
        return length > 0 && length < length() && shorter.fits(prefix(length));
    }

    /** Returns the shape of the first parts, for a shape that has more parts than that. */
    public KeyType prefix(int length) {
        List<KeyType> first = Objects.requireNonNull(parts).subList(0, length);
        return length == 1 ? first.get(0) : ofParts(first);
    }

    /** False only if no key of this shape, null aside, can equal one of the other. Symmetric. */
    public boolean fits(KeyType other) {
        List<KeyType> mine = parts;
        List<KeyType> theirs = other.parts;
        if (mine != null && theirs != null) {
            return mine.size() == theirs.size()
                    && IntStream.range(0, mine.size()).allMatch(i -> mine.get(i).fits(theirs.get(i)));
        }
        if (theirs != null) {
            return other.fits(this);
        }
        if (mine != null && other.element != null && !mine.stream().allMatch(other.element::fits)) {
            return false;
        }
        Class<?> a = family();
        Class<?> b = other.family();
        return type.isAssignableFrom(other.type) || other.type.isAssignableFrom(type) || mayBe(a, b) || mayBe(b, a);
    }

    private static boolean mayBe(Class<?> type, Class<?> wanted) {
        boolean extensible = !Modifier.isFinal(type.getModifiers()) && !CONTAINERS.contains(type);
        return wanted.isAssignableFrom(type) || (extensible && wanted.isInterface());
    }

    /** One class for all the types whose values give the same keys. */
    private Class<?> family() {
        Class<?> boxed = ClassUtils.resolvePrimitiveIfNecessary(type);
        if (ValueClasses.isValueClass(type)) {
            return new KeyType(ValueClasses.unboxed(type), null, null).family();
        } else if (INTEGERS.contains(boxed)) {
            return Long.class;
        } else if (Set.class.isAssignableFrom(type)) {
            return HashSet.class;
        } else if (Map.class.isAssignableFrom(type)) {
            return HashMap.class;
        } else if (type == Collection.class || type == byte[].class) {
            return type;
        }
        return type.isArray() || Collection.class.isAssignableFrom(type) ? ArrayList.class : boxed;
    }

    /**
     * Returns the canonical key that a text means under this shape, or null if it means none or its type is unknown.
     * Several parts or elements are separated by commas, and dates are in ISO format.
     */
    public @Nullable Object parse(String text) {
        if (parts == null && element == null) {
            return convert(text);
        }
        String[] texts = text.isEmpty() ? new String[0] : text.split(",", -1);
        if ((parts != null && parts.size() != texts.length) || type == byte[].class) {
            return null;
        }
        Collection<Object> keys = family() == HashSet.class ? new HashSet<>() : new ArrayList<>();
        for (int i = 0; i < texts.length; i++) {
            KeyType shape = parts != null ? parts.get(i) : element;
            Object key = shape == null ? null : shape.parse(texts[i]);
            if (key == null) {
                return null;
            }
            keys.add(key);
        }
        return Keys.of(keys);
    }

    private @Nullable Object convert(String text) {
        // "5" could be a string or a number, and a guess would evict the wrong key.
        boolean open = type == Number.class || (type != String.class && type.isAssignableFrom(String.class));
        if (open || CONTAINERS.contains(family())) {
            return null;
        }
        DefaultFormattingConversionService conversions = new DefaultFormattingConversionService(false);
        DateTimeFormatterRegistrar dates = new DateTimeFormatterRegistrar();
        dates.setUseIsoFormat(true);
        dates.registerFormatters(conversions);
        try {
            Object value = conversions.convert(text, ValueClasses.unboxed(type));
            return value == null ? null : Keys.of(value);
        } catch (ConversionException e) {
            return null;
        }
    }

    @Override
    public String toString() {
        if (parts != null) {
            return parts.stream().map(KeyType::toString).collect(Collectors.joining(", ", "(", ")"));
        }
        return type.getSimpleName() + (element == null || type.isArray() ? "" : "<" + element + ">");
    }
}
