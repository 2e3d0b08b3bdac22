package dev.stampede.value.plan;

import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The plan of a mutable collection or map. Its parts are a setting that its constructor needs, if there is one, and
 * then its elements, or its keys and values in turn.
 */
public class CollectionPlan extends Plan {

    /** Something that is fixed at construction, such as a comparator. */
    record Setting(Class<?> type, Getter getter) {}

    interface Getter {
        @Nullable
        Object get(Object container) throws ReflectiveOperationException;
    }

    interface Factory {
        Object create(@Nullable Object setting, int size) throws ReflectiveOperationException;
    }

    private final @Nullable Setting setting;
    private final Factory factory;
    private final long bytesPerPart;

    CollectionPlan(String name, Class<?> type, @Nullable Setting setting, Factory factory) {
        super(name, type, Mutability.MUTABLE, setting == null ? 0 : 1, slots(setting, type), risk(type));
        this.setting = setting;
        this.factory = factory;
        this.bytesPerPart = bytesPerPart(type);
    }

    private static List<Type> slots(@Nullable Setting setting, Class<?> type) {
        return Stream.concat(Stream.ofNullable(setting).map(Setting::type), contentSlots(type).stream())
                .toList();
    }

    private static Risk risk(Class<?> type) {
        return Map.class.isAssignableFrom(type) || Set.class.isAssignableFrom(type) ? Risk.HASHES_PARTS : Risk.NONE;
    }

    private static long bytesPerPart(Class<?> type) {
        if (!Types.isJdk(type)) {
            return 64; // Spring's case-insensitive map has a second table, of its keys in lower case.
        }
        return type == ArrayList.class ? 4 : Set.class.isAssignableFrom(type) ? 44 : 22;
    }

    static List<Type> contentSlots(Class<?> type) {
        return Map.class.isAssignableFrom(type) ? ENTRY : Collection.class.isAssignableFrom(type) ? ELEMENT : List.of();
    }

    /** Returns the elements of a collection, or the keys and values of a map. */
    static @Nullable Object[] contents(Object container) {
        if (container instanceof Collection<?> collection) {
            Object[] elements = collection.toArray();
            return elements.getClass() == Object[].class ? elements : concat(elements, NO_PARTS);
        }
        return flatten(((Map<?, ?>) container).entrySet());
    }

    static @Nullable Object[] flatten(Collection<?> entries) {
        List<@Nullable Object> contents = new ArrayList<>(2 * entries.size());
        for (Object entry : entries) {
            contents.add(((Map.Entry<?, ?>) entry).getKey());
            contents.add(((Map.Entry<?, ?>) entry).getValue());
        }
        return contents.toArray();
    }

    @Override
    public @Nullable Object[] parts(Object value) throws Throwable {
        Object source = value instanceof ViewPlan.Contents contents ? contents.collection() : value;
        return setting == null ? contents(source) : concat(row(setting.getter.get(source)), contents(source));
    }

    @Override
    public Object create(@Nullable Object[] parts) throws Throwable {
        return factory.create(heads == 0 ? null : Node.value(parts[0]), (parts.length - heads) / repeating);
    }

    @Override
    @SuppressWarnings("unchecked") // A copy holds what its original did.
    public void fill(Object target, @Nullable Object[] parts) throws Throwable {
        if (repeating == 2) {
            Map<@Nullable Object, @Nullable Object> map = (Map<@Nullable Object, @Nullable Object>) target;
            for (int i = heads; i < parts.length; i += 2) {
                map.put(Node.value(parts[i]), Node.value(parts[i + 1]));
            }
        } else {
            ((Collection<@Nullable Object>) target).addAll(Arrays.asList(Node.values(parts, heads)));
        }
    }

    @Override
    public boolean isIntact(Object made, @Nullable Object[] parts) {
        int size = made instanceof Map<?, ?> map ? map.size() : ((Set<?>) made).size();
        return size * repeating == parts.length - heads && findsItsKeys(made);
    }

    @Override
    public String label(int index) {
        return index < heads ? ".<comparator>" : "[]";
    }

    @Override
    public long bytes(@Nullable Object[] parts) {
        return (isKeyed ? 112 : 40) + bytesPerPart * parts.length;
    }

    /** By far the most common collection, so it is spared the indirect calls. */
    static final class OfArrayList extends CollectionPlan {

        OfArrayList() {
            super("ArrayList", ArrayList.class, null, (setting, size) -> new ArrayList<>(size));
        }

        @Override
        public Object make(@Nullable Object[] parts, boolean flat) throws Throwable {
            if (flat) {
                return new ArrayList<>(Arrays.asList(parts));
            }
            List<@Nullable Object> list = new ArrayList<>(parts.length);
            for (Object part : parts) {
                list.add(Node.value(part));
            }
            return list;
        }
    }
}
