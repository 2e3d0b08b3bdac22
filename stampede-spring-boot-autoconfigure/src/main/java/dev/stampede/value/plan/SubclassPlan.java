package dev.stampede.value.plan;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Type;
import java.util.AbstractMap.SimpleEntry;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The plan of an application's subclass of a JDK collection or map entry. Its parts are the arguments of the JDK's
 * constructor, its own fields, and then its contents. These go through the JDK's methods, as {@code super} calls do,
 * since an override would act on them twice.
 */
final class SubclassPlan extends Plan {

    private static final List<Type> COMPARATOR = List.of(Comparator.class);
    private static final List<Type> KEY_AND_VALUE = List.of(Map.Entry.class.getTypeParameters());

    /** The JDK's classes that may be extended, and the types of their heads. */
    private static final Map<Class<?>, List<Type>> BASES = Map.ofEntries(
            Map.entry(ArrayList.class, List.of()),
            Map.entry(LinkedList.class, List.of()),
            Map.entry(HashSet.class, List.of()),
            Map.entry(LinkedHashSet.class, List.of()),
            Map.entry(HashMap.class, List.of()),
            Map.entry(ConcurrentHashMap.class, List.of()),
            Map.entry(LinkedHashMap.class, List.of(boolean.class)),
            Map.entry(TreeSet.class, COMPARATOR),
            Map.entry(TreeMap.class, COMPARATOR),
            Map.entry(SimpleEntry.class, KEY_AND_VALUE),
            Map.entry(SimpleImmutableEntry.class, KEY_AND_VALUE));

    private final Class<?> base;
    private final int firstContent;
    private final Constructor<?> allocator;
    private final MethodHandle writer;
    private final Map<String, MethodHandle> inherited = new ConcurrentHashMap<>();

    private SubclassPlan(Class<?> type, Class<?> base, List<Type> headTypes, OwnFields fields)
            throws ReflectiveOperationException {
        super(
                fields.planName(),
                type,
                Mutability.of(base == SimpleImmutableEntry.class && fields.areFinal()),
                headTypes.size(),
                Stream.of(headTypes, fields.types(), CollectionPlan.contentSlots(base))
                        .flatMap(List::stream)
                        .toList(),
                CollectionPlan.risk(base),
                fields);
        this.base = base;
        this.firstContent = heads + fields.list.size();
        this.writer = fields.writer();
        Class<?>[] parameters = base == LinkedHashMap.class
                ? new Class<?>[] {int.class, float.class, boolean.class}
                : headTypes.stream()
                        .map(head -> head instanceof Class<?> raw ? raw : Object.class)
                        .toArray(Class<?>[]::new);
        this.allocator = Allocators.through(type, base.getConstructor(parameters));
    }

    /** Returns null if the class extends none of the JDK's classes that may be extended. */
    static @Nullable SubclassPlan of(Class<?> type, Class<?> base) throws ReflectiveOperationException {
        List<Type> heads = BASES.get(base);
        return heads == null ? null : new SubclassPlan(type, base, heads, new OwnFields(type, heads.size()));
    }

    @Override
    public @Nullable Object[] parts(Object value) throws Throwable {
        return concat(concat(heads(value), fields.reader.apply(value)), contents(value));
    }

    @Override
    public Object create(@Nullable Object[] parts) throws Throwable {
        return base == LinkedHashMap.class
                ? allocator.newInstance(16, 0.75f, parts[0])
                : allocator.newInstance(Node.values(Arrays.copyOf(parts, heads), 0));
    }

    @Override
    public void fill(Object target, @Nullable Object[] parts) throws Throwable {
        writer.invokeExact(target, parts); // The fields come first, because removeEldestEntry reads them.
        for (int i = firstContent; i < parts.length; i += repeating) {
            if (repeating == 2) {
                put(target, Node.value(parts[i]), Node.value(parts[i + 1]));
            } else {
                inherited("add", boolean.class, Object.class).invoke(target, Node.value(parts[i]));
            }
        }
    }

    @Override
    public boolean isIntact(Object made, @Nullable Object[] parts) throws Throwable {
        return contents(made).length == parts.length - firstContent && findsItsKeys(made);
    }

    @Override
    public long bytes(@Nullable Object[] parts) {
        return 64 + fields.bytes + CollectionPlan.bytesPerPart(base) * parts.length;
    }

    private @Nullable Object[] heads(Object value) throws Throwable {
        if (base == LinkedHashMap.class) {
            return row(isInAccessOrder(value));
        } else if (heads == 2 && value instanceof Map.Entry<?, ?> entry) {
            return row(entry.getKey(), entry.getValue());
        }
        return heads == 0 ? NO_PARTS : row(JdkCollections.comparator(value));
    }

    private @Nullable Object[] contents(Object value) throws Throwable {
        if (repeating == 2) {
            return CollectionPlan.flatten(
                    (Set<?>) inherited("entrySet", Set.class).invoke(value));
        }
        List<@Nullable Object> elements = new ArrayList<>();
        if (repeating == 1) {
            ((Iterator<?>) inherited("iterator", Iterator.class).invoke(value)).forEachRemaining(elements::add);
        }
        return elements.toArray();
    }

    /** No method tells, so an emptied clone is tried. */
    private boolean isInAccessOrder(Object map) throws Throwable {
        Object probe = inherited("clone", Object.class).invoke(map);
        inherited("clear", void.class).invoke(probe);
        for (String key : List.of("a", "b", "a")) {
            put(probe, key, null);
        }
        @Nullable Object[] contents = contents(probe);
        return contents.length > 0 && "b".equals(contents[0]);
    }

    private void put(Object map, @Nullable Object key, @Nullable Object value) throws Throwable {
        inherited("put", Object.class, Object.class, Object.class).invoke(map, key, value);
    }

    private MethodHandle inherited(String method, Class<?> result, Class<?>... parameters)
            throws ReflectiveOperationException {
        MethodHandle handle = inherited.get(method);
        if (handle == null) {
            Class<?> caller = type;
            while (caller.getSuperclass() != base) {
                caller = caller.getSuperclass();
            }
            handle = MethodHandles.privateLookupIn(caller, MethodHandles.lookup())
                    .findSpecial(base, method, methodType(result, parameters), caller);
            inherited.put(method, handle);
        }
        return handle;
    }
}
