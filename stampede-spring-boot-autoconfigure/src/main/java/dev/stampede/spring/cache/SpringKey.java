package dev.stampede.spring.cache;

import dev.stampede.StampedeException;
import dev.stampede.core.Variant;
import dev.stampede.spring.expression.Evaluator;
import dev.stampede.spring.expression.Inputs;
import dev.stampede.spring.expression.KeyEvaluator;
import dev.stampede.spring.operation.EvictionTarget;
import dev.stampede.value.key.Keys;
import java.lang.reflect.Field;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.util.ReflectionUtils;

/**
 * Turns the keys of Spring's cache abstraction into Stampede's. A {@link SimpleKey} is evicted as the list of its parts
 * and every integer as a {@code Long}, so that both styles of annotation name the same keys. Keys that Spring tells
 * apart, such as {@code 5} and {@code 5L}, still get entries of their own.
 *
 * @param source gives the key as Spring would
 */
record SpringKey(Evaluator source) implements KeyEvaluator {

    /** Spring has no public way to read the parts. */
    private static final Field PARTS = partsField();

    private static final Pattern INTEGER = Pattern.compile("0|-?[1-9][0-9]{0,18}");
    private static final Pattern UUID_TEXT = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    @Override
    public @Nullable Object evaluate(Object target, @Nullable Object[] args, @Nullable Object result) {
        return content(springKey(target, args, result));
    }

    @Override
    public Object keyOf(@Nullable Object value) {
        return EvictionTarget.evictionKey(value);
    }

    @Override
    public Object entryKey(@Nullable Object scope, Object target, @Nullable Object[] args) {
        return entryKeyOf(scope, springKey(target, args, null));
    }

    @Override
    public boolean isSprings() {
        return true;
    }

    @Override
    public Inputs inputs() {
        return source.inputs();
    }

    /** Returns the key as Spring would. Null is refused, since it is what a parameter with an unknown name gives. */
    Object springKey(Object target, @Nullable Object[] args, @Nullable Object result) {
        Object key = source.evaluate(target, args, result);
        if (key == null) {
            throw new StampedeException("The key is null. If it names a parameter, compile with -parameters.");
        }
        return key;
    }

    /**
     * Returns the key that evicts one of Spring's.
     *
     * @throws UncacheableException if no one key reaches the entries of all the keys that are equal to it
     */
    static Object evictionKeyOf(Object springKey) {
        return EvictionTarget.evictionKey(content(springKey));
    }

    /** Returns the key of the entry for one of Spring's. */
    static Object entryKeyOf(@Nullable Object scope, Object springKey) {
        Object plain = Keys.of(content(springKey));
        Object key = scope == null ? plain : Keys.scoped(scope, plain);
        String types = types(springKey);
        boolean loose = Keys.isLoose(plain);
        Object variant = Keys.variant(key);
        Object parts = variant == null ? types : Keys.ofAll(types, variant);
        return "".equals(parts) && !loose ? key : new Variant(key, parts, loose);
    }

    /** Returns an integer or a UUID together with its text, which Spring's Redis manager takes for the same key. */
    static List<Object> spellings(Object key) {
        if (key instanceof Long || key instanceof UUID) {
            return List.of(key, key.toString());
        } else if (key instanceof String text && INTEGER.matcher(text).matches()) {
            return List.of(key, Keys.of(new BigInteger(text)));
        }
        return key instanceof String text && UUID_TEXT.matcher(text).matches()
                ? List.of(key, UUID.fromString(text))
                : List.of(key);
    }

    private static @Nullable Object content(Object springKey) {
        if (!(springKey instanceof SimpleKey simple)) {
            return springKey;
        }
        @Nullable Object[] parts = parts(simple);
        return parts.length == 1 ? parts[0] : parts;
    }

    /** Describes the types that the content of a key leaves out. The text is empty if it leaves out none. */
    private static String types(@Nullable Object key) {
        if (key instanceof Long || key instanceof String) {
            return "";
        } else if (key instanceof Integer || key instanceof Short || key instanceof Byte || key instanceof BigInteger) {
            return key.getClass().getName();
        } else if (key instanceof SimpleKey simple) {
            return "(" + typesOfParts(Arrays.asList(parts(simple)));
        } else if (key instanceof List<?> list) {
            return typesOfParts(list);
        }
        return key != null && key.getClass().isArray() ? key.getClass().getName() : "";
    }

    private static String typesOfParts(List<?> parts) {
        StringBuilder types = new StringBuilder();
        int position = 0;
        for (Object part : parts) {
            String ofPart = types(part);
            if (!ofPart.isEmpty()) {
                types.append(position).append(ofPart).append(';');
            }
            position++;
        }
        return types.toString();
    }

    private static @Nullable Object[] parts(SimpleKey key) {
        return (Object[]) Objects.requireNonNull(ReflectionUtils.getField(PARTS, key));
    }

    private static Field partsField() {
        Field field = Objects.requireNonNull(ReflectionUtils.findField(SimpleKey.class, "params"));
        ReflectionUtils.makeAccessible(field);
        return field;
    }
}
