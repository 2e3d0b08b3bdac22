package dev.stampede.value.plan;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The plan of an application's subclass of a JDK collection. Its parts are a {@code LinkedHashMap}'s choice of order,
 * its own fields, and then its contents. These go through the JDK's methods, as {@code super} calls do, since an
 * override would act on them twice.
 */
final class SubclassPlan extends Plan {

    /** The JDK's classes that may be extended. */
    private static final Set<Class<?>> BASES = Set.of(
            ArrayList.class,
            LinkedList.class,
            HashSet.class,
            LinkedHashSet.class,
            HashMap.class,
            LinkedHashMap.class,
            ConcurrentHashMap.class);

    private final OwnFields fields;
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
                Mutability.MUTABLE,
                headTypes.size(),
                Stream.of(headTypes, fields.types(), CollectionPlan.contentSlots(base))
                        .flatMap(List::stream)
                        .toList(),
                CollectionPlan.risk(base));
        this.fields = fields;
        this.base = base;
        this.firstContent = heads + fields.list.size();
        this.writer = fields.writer();
        this.allocator = Allocators.through(
                type, heads == 0 ? base.getConstructor() : base.getConstructor(int.class, float.class, boolean.class));
    }

    /** Returns null if the class extends none of the JDK's classes that may be extended. */
    static @Nullable SubclassPlan of(Class<?> type, Class<?> base) throws ReflectiveOperationException {
        List<Type> heads = base == LinkedHashMap.class ? List.of(boolean.class) : List.of();
        return BASES.contains(base) ? new SubclassPlan(type, base, heads, new OwnFields(type, heads.size())) : null;
    }

    @Override
    public @Nullable Object[] parts(Object value) throws Throwable {
        @Nullable Object[] order = heads == 0 ? NO_PARTS : row(isInAccessOrder(value));
        return concat(concat(order, fields.reader.apply(value)), contents(value));
    }

    @Override
    public Object create(@Nullable Object[] parts) throws Throwable {
        return heads == 0 ? allocator.newInstance() : allocator.newInstance(16, 0.75f, parts[0]);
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
    public void requirePortable(@Nullable Object[] parts) {
        fields.requirePortable(parts);
    }

    @Override
    public String label(int index) {
        return index < firstContent ? fields.label(index) : "[]";
    }

    @Override
    public long bytes(@Nullable Object[] parts) {
        return 64 + fields.bytes + CollectionPlan.bytesPerPart(base) * parts.length;
    }

    private @Nullable Object[] contents(Object value) throws Throwable {
        if (repeating == 2) {
            return CollectionPlan.flatten(
                    (Set<?>) inherited("entrySet", Set.class).invoke(value));
        }
        List<@Nullable Object> elements = new ArrayList<>();
        ((Iterator<?>) inherited("iterator", Iterator.class).invoke(value)).forEachRemaining(elements::add);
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
