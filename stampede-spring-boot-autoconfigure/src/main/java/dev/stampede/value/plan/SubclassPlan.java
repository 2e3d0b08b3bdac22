package dev.stampede.value.plan;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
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
 * The plan of an application's subclass of a JDK collection. Its parts are its own fields, and then its contents. These
 * go through the JDK's methods, as {@code super} calls do, since an override would act on them twice.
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

    private SubclassPlan(Class<?> type, Class<?> base, OwnFields fields) throws ReflectiveOperationException {
        super(
                fields.planName(),
                type,
                Mutability.MUTABLE,
                0,
                Stream.concat(fields.types().stream(), CollectionPlan.contentSlots(base).stream())
                        .toList(),
                CollectionPlan.risk(base));
        this.fields = fields;
        this.base = base;
        this.firstContent = fields.list.size();
        this.writer = fields.writer();
        this.allocator = Allocators.through(type, base.getConstructor());
    }

    /** Returns null if the class extends none of the JDK's classes that may be extended, or is a map with a bound. */
    static @Nullable SubclassPlan of(Class<?> type, Class<?> base) throws ReflectiveOperationException {
        return BASES.contains(base) && !isBounded(type) ? new SubclassPlan(type, base, new OwnFields(type)) : null;
    }

    /** Which entry such a map drops depends on whether it is in access order, and that is hidden. */
    private static boolean isBounded(Class<?> type) {
        return !Types.isJdk(type)
                && !Types.isKnownLibrary(type)
                && (isBounded(type.getSuperclass())
                        || Arrays.stream(type.getDeclaredMethods())
                                .anyMatch(method -> method.getName().equals("removeEldestEntry")));
    }

    @Override
    public @Nullable Object[] parts(Object value) throws Throwable {
        return concat(fields.reader.apply(value), contents(value));
    }

    @Override
    public Object create(@Nullable Object[] parts) throws Throwable {
        return allocator.newInstance();
    }

    @Override
    public void fill(Object target, @Nullable Object[] parts) throws Throwable {
        writer.invokeExact(target, parts); // The fields come first, because removeEldestEntry reads them.
        for (int i = firstContent; i < parts.length; i += repeating) {
            if (repeating == 2) {
                inherited("put", Object.class, Object.class, Object.class)
                        .invoke(target, Node.value(parts[i]), Node.value(parts[i + 1]));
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
