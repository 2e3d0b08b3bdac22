package dev.stampede.value.key;

import dev.stampede.value.plan.Fields;
import dev.stampede.value.plan.Libraries;
import dev.stampede.value.plan.Types;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The readers of records and beans. Every field tells calls apart. The plain fields make up the key that an eviction
 * names, and the transient ones are added to its {@linkplain Keys#variant variant}.
 */
final class KeyObjects {

    private static final KeyNode DERIVED = new KeyNode("/derived");

    /** The fields of these libraries' lists, sets and maps hold nothing but their elements. */
    private static final Pattern PLAIN_LIBRARIES =
            Pattern.compile("(org\\.springframework\\.util|com\\.google\\.common|kotlin)\\..*");

    private KeyObjects() {}

    static KeyReader reader(Class<?> type, KeyReader parts) {
        Fields fields = Fields.of(type);
        if (Proxy.isProxyClass(type) || Types.inherits(type, Set.of("org.springframework.cglib.proxy.Factory"))) {
            return new KeyReader.Refusing("a proxy, which hides its content");
        } else if (fields.closedBase() != null) {
            return new KeyReader.Refusing("closed to reflection, so its content cannot be read");
        } else if (fields.list().stream().anyMatch(KeyObjects::hidesContent)) {
            return new KeyReader.Refusing("serialized by hand from transient fields");
        } else if (fields.list().stream().allMatch(Fields::isTransient) && !isStateless(type, fields)) {
            return new KeyReader.Refusing("known only by identity");
        }
        return byFields(type, fields.list(), parts);
    }

    /** Returns the reader of a collection or map. One with plain fields beside its elements gives no key. */
    static KeyReader ofContainer(Class<?> type, KeyReader elements, KeyReader parts) {
        List<Field> own = Fields.of(type).list().stream()
                .filter(field -> !field.isSynthetic())
                .toList();
        if (own.stream().allMatch(Fields::isTransient)) {
            return Types.isKnownLibrary(type) ? elements : withVariant(elements, own.stream(), parts);
        }
        boolean isPlain = PLAIN_LIBRARIES.matcher(type.getName()).matches()
                && Stream.of(List.class, Set.class, Map.class, Map.Entry.class)
                        .anyMatch(kind -> kind.isAssignableFrom(type));
        return isPlain ? elements : KeyReader.uncached("a collection with fields of its own");
    }

    private static KeyReader byFields(Class<?> type, List<Field> all, KeyReader parts) {
        List<Field> compared =
                all.stream().filter(field -> !Fields.isTransient(field)).toList();
        boolean loose = !Libraries.PRESENT.comparesExactly(type, compared);
        // The order belongs to the digest, which instances of different releases must agree on.
        List<Field> plain = compared.stream()
                .filter(field -> !Fields.isLibraryCache(field) || Fields.isNamedHash(field))
                .sorted(Comparator.comparing(Fields::isNamedHash))
                .toList();
        for (Field field : plain) {
            if (Fields.storesHashCode(type, field) && !Fields.isLibraryCache(field)) {
                return new KeyReader.Refusing("storing its hash code, which may differ between JVMs, in the"
                        + " non-transient field " + field.getName());
            }
        }
        // With the names in the tag, a version of the class with other fields has other keys.
        String tag = plain.stream().map(Field::getName).collect(Collectors.joining(",", type.getName() + "(", ")"));
        int cachedHash = plain.stream().map(Fields::isLibraryCache).toList().indexOf(true);
        Function<Object, @Nullable Object[]> reader = Fields.reader(plain);
        KeyReader key = (value, depth) -> {
            Object[] keys = parts.keys(reader.apply(value), depth);
            if (cachedHash >= 0) {
                keys[cachedHash] = DERIVED;
            }
            return KeyNode.of(tag, keys, null, loose);
        };
        return withVariant(key, all.stream().filter(Fields::isTransient), parts);
    }

    /** Adds fields to the variant of the keys that a reader gives. */
    private static KeyReader withVariant(KeyReader plain, Stream<Field> fields, KeyReader parts) {
        List<Field> added = fields.filter(field -> !Fields.isEnhancement(field) && !Fields.isLibraryCache(field))
                // Joda-Time's chronologies assemble dozens of transient fields from their plain ones.
                .filter(field -> !field.getDeclaringClass().getName().startsWith("org.joda.time."))
                .toList();
        if (added.isEmpty()) {
            return plain;
        }
        Function<Object, @Nullable Object[]> reader = Fields.reader(added);
        return (value, depth) -> {
            KeyNode key = (KeyNode) plain.key(value, depth);
            KeyNode details = new KeyNode(value.getClass().getName(), parts.keys(reader.apply(value), depth));
            return KeyNode.of(key.tag, key.parts, new KeyNode("/detailed", key, details), KeyNode.isLoose(key));
        };
    }

    /** A class that serializes itself by hand, as collection libraries do, may keep its content in transient fields. */
    private static boolean hidesContent(Field field) {
        return Fields.isTransient(field)
                && Arrays.stream(field.getDeclaringClass().getDeclaredMethods())
                        .anyMatch(method -> method.getName().equals("writeObject"));
    }

    /** Whether all instances are one value: a record, a singleton or a class with its own equals, without fields. */
    private static boolean isStateless(Class<?> type, Fields fields) {
        return fields.list().isEmpty()
                && !Types.isJdk(type)
                && (Types.overrides(type, "equals", Object.class)
                        || Arrays.stream(type.getDeclaredFields())
                                .anyMatch(field -> field.getType() != Object.class
                                        && field.getType().isAssignableFrom(type)));
    }
}
