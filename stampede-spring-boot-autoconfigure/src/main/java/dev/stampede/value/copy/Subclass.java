package dev.stampede.value.copy;

import static java.lang.invoke.MethodType.methodType;

import dev.stampede.value.copy.Container.Setting;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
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
import org.jspecify.annotations.Nullable;

/**
 * An application's subclass of a JDK collection. Its parts are those of a {@link Container}, with its own fields before
 * the contents. The contents go through the JDK's methods, as {@code super} calls: an override would act on them twice.
 */
final class Subclass extends Shape {
    private static final Set<Class<?>> BASES = Set.of(
            ArrayList.class,
            LinkedList.class,
            HashSet.class,
            LinkedHashSet.class,
            TreeSet.class,
            HashMap.class,
            LinkedHashMap.class,
            TreeMap.class,
            ConcurrentHashMap.class);

    private final Class<?> base;
    final Members members;
    private final @Nullable Setting setting;
    private final String name;
    private final boolean isMap;
    private final int firstContent;
    private final Constructor<?> allocator;
    private final MethodHandle writer;
    private final MethodHandle read;
    private final MethodHandle add;

    private Subclass(Class<?> type, Class<?> base, Members members, @Nullable Setting setting)
            throws ReflectiveOperationException {
        super(
                type,
                Level.MUTABLE,
                setting == null ? 0 : 1,
                Container.slots(type, setting, members.types()),
                Container.contentSlots(type).size());
        this.base = base;
        this.members = members;
        this.setting = setting;
        this.name = members.name();
        this.isMap = Map.class.isAssignableFrom(base);
        this.firstContent = heads + members.fields.size();
        this.writer = members.writer(heads);
        this.read = isMap ? inherited("entrySet", Set.class) : inherited("iterator", Iterator.class);
        this.add = isMap
                ? inherited("put", Object.class, Object.class, Object.class)
                : inherited("add", boolean.class, Object.class);
        this.allocator = Allocators.through(
                type,
                base == LinkedHashMap.class
                        ? base.getConstructor(int.class, float.class, boolean.class)
                        : setting == null ? base.getConstructor() : base.getConstructor(Comparator.class));
    }

    /** Null unless the class extends one of the common collections. */
    static @Nullable Subclass of(Class<?> type) throws ReflectiveOperationException {
        Class<?> base = Members.jdkBase(type);
        Class<?> closed = Fields.of(type).closedBase();
        if (!BASES.contains(base) || (closed != null && !Fields.isJdk(closed))) {
            return null;
        }
        Setting setting = base == TreeSet.class || base == TreeMap.class ? Containers.COMPARATOR : null;
        return new Subclass(
                type, base, new Members(type), base == LinkedHashMap.class ? Containers.ACCESS_ORDER : setting);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    @Nullable
    Object[] parts(Object value) throws Throwable {
        @Nullable Object[] parts = concat(members.read(value), contents(value));
        if (setting == null) {
            return parts;
        }
        Object head = base == LinkedHashMap.class
                ? isInAccessOrder(value)
                : setting.reader().apply(value);
        return concat(new Object[] {head}, parts);
    }

    @Override
    Object create(@Nullable Object[] parts) throws Throwable {
        if (base == LinkedHashMap.class) {
            return allocator.newInstance(16, 0.75f, parts[0]);
        }
        return setting == null ? allocator.newInstance() : allocator.newInstance(Node.value(parts[0]));
    }

    @Override
    void fill(Object target, @Nullable Object[] parts) throws Throwable {
        writer.invokeExact(target, parts); // first, because removeEldestEntry reads them
        for (int i = firstContent; i < parts.length; i += isMap ? 2 : 1) {
            if (isMap) {
                add.invoke(target, Node.value(parts[i]), Node.value(parts[i + 1]));
            } else {
                add.invoke(target, Node.value(parts[i]));
            }
        }
    }

    @Override
    boolean intact(Object made, @Nullable Object[] parts) throws Throwable {
        return contents(made).length == parts.length - firstContent && Bean.findsItsKeys(made);
    }

    @Override
    boolean isKeyed() {
        return !List.class.isAssignableFrom(base);
    }

    @Override
    String label(int index) {
        return index >= heads && index < firstContent
                ? "." + members.fields.get(index - heads).getName()
                : "[]";
    }

    @Override
    long bytes(@Nullable Object[] parts) {
        return 64 + members.bytes() + (base == ArrayList.class ? 4L : isMap ? 22L : 36L) * parts.length;
    }

    private @Nullable Object[] contents(Object value) throws Throwable {
        if (isMap) {
            return Container.flatten(entries(value));
        }
        List<@Nullable Object> elements = new ArrayList<>();
        ((Iterator<?>) read.invoke(value)).forEachRemaining(elements::add);
        return elements.toArray();
    }

    @SuppressWarnings("unchecked") // what entrySet returns
    private Set<Map.Entry<?, ?>> entries(Object map) throws Throwable {
        return (Set<Map.Entry<?, ?>>) read.invoke(map);
    }

    private boolean isInAccessOrder(Object map) throws Throwable {
        Object probe = inherited("clone", Object.class).invoke(map);
        inherited("clear", void.class).invoke(probe);
        for (String key : List.of("a", "b", "a")) {
            add.invoke(probe, key, null);
        }
        @Nullable Object[] contents = contents(probe);
        return contents.length > 0 && "b".equals(contents[0]);
    }

    private MethodHandle inherited(String method, Class<?> result, Class<?>... parameters)
            throws ReflectiveOperationException {
        Class<?> caller = type();
        while (caller.getSuperclass() != base) {
            caller = caller.getSuperclass();
        }
        return MethodHandles.privateLookupIn(caller, MethodHandles.lookup())
                .findSpecial(base, method, methodType(result, parameters), caller);
    }
}
