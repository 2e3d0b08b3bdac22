package dev.stampede.value.copy;

import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A mutable collection or map of the JDK. Its parts are a setting that its constructor needs, if there is one, and then
 * its elements, or its keys and values in turn.
 */
class Container extends Shape {
    static final List<Type> ELEMENT = List.of(Collection.class.getTypeParameters());
    static final List<Type> ENTRY = List.of(Map.class.getTypeParameters());

    /** Something that is fixed at construction, such as a comparator. */
    record Setting(Class<?> type, Function<Object, @Nullable Object> reader) {}

    interface Factory {
        Object create(@Nullable Object setting, int size);
    }

    private final @Nullable Setting setting;
    private final boolean isMap;
    private final boolean keyed;
    private final @Nullable String name;
    private final Factory factory;

    Container(@Nullable String name, Class<?> type, @Nullable Setting setting, Factory factory) {
        super(
                type,
                Level.MUTABLE,
                setting == null ? 0 : 1,
                slots(type, setting, List.of()),
                contentSlots(type).size());
        this.name = name;
        this.setting = setting;
        this.factory = factory;
        this.isMap = Map.class.isAssignableFrom(type);
        this.keyed = isMap || Set.class.isAssignableFrom(type) || type == PriorityQueue.class;
    }

    static List<Type> slots(Class<?> type, @Nullable Setting setting, List<Type> fields) {
        List<Type> first = setting == null ? List.of() : List.of(setting.type);
        return Stream.of(first, fields, contentSlots(type))
                .flatMap(List::stream)
                .toList();
    }

    static List<Type> contentSlots(Class<?> type) {
        return Map.class.isAssignableFrom(type) ? ENTRY : ELEMENT;
    }

    /** The elements of a collection, or the keys and values of a map. */
    static @Nullable Object[] contents(Object container) {
        if (!(container instanceof Collection<?> collection)) {
            return flatten(((Map<?, ?>) container).entrySet());
        }
        Object[] elements = collection.toArray();
        return elements.getClass() == Object[].class ? elements : concat(elements, Box.NO_PARTS);
    }

    static @Nullable Object[] flatten(Set<? extends Map.Entry<?, ?>> entries) {
        List<@Nullable Object> contents = new ArrayList<>(2 * entries.size());
        for (Map.Entry<?, ?> entry : entries) {
            contents.add(entry.getKey());
            contents.add(entry.getValue());
        }
        return contents.toArray();
    }

    /** Whether threads can read one instance at once. A read of a map in access order is a write. */
    boolean isSafeToRead(@Nullable Object[] parts) {
        return setting == null || !Boolean.TRUE.equals(parts[0]);
    }

    @Override
    public @Nullable String name() {
        return name;
    }

    @Override
    @Nullable
    Object[] parts(Object value) {
        Object source = value instanceof Wrapper.Contents hidden ? hidden.view() : value;
        @Nullable Object[] contents = contents(source);
        return setting == null ? contents : concat(new Object[] {setting.reader.apply(source)}, contents);
    }

    @Override
    Object create(@Nullable Object[] parts) throws Throwable {
        return factory.create(heads == 0 ? null : Node.value(parts[0]), (parts.length - heads) / (isMap ? 2 : 1));
    }

    @Override
    @SuppressWarnings("unchecked") // a copy holds what its original did
    void fill(Object target, @Nullable Object[] parts) throws Throwable {
        if (isMap) {
            Map<@Nullable Object, @Nullable Object> map = (Map<@Nullable Object, @Nullable Object>) target;
            for (int i = heads; i < parts.length; i += 2) {
                map.put(Node.value(parts[i]), Node.value(parts[i + 1]));
            }
        } else {
            ((Collection<@Nullable Object>) target).addAll(Arrays.asList(Node.values(parts, heads)));
        }
    }

    @Override
    boolean intact(Object made, @Nullable Object[] parts) {
        if (!keyed || made instanceof PriorityQueue) {
            @Nullable Object[] contents = contents(made);
            return Arrays.equals(contents, 0, contents.length, parts, heads, parts.length);
        }
        Collection<?> keys = made instanceof Map<?, ?> map ? map.keySet() : (Set<?>) made;
        int stride = isMap ? 2 : 1;
        for (int i = heads; i < parts.length; i += stride) {
            if (!keys.contains(parts[i])) {
                return false;
            }
        }
        return keys.size() * stride == parts.length - heads;
    }

    @Override
    boolean isKeyed() {
        return keyed;
    }

    @Override
    String label(int index) {
        return index < heads ? ".<comparator>" : "[]";
    }

    @Override
    long bytes(@Nullable Object[] parts) {
        return keyed ? 112 + (isMap ? 22L : 44L) * parts.length : 48 + 24L * parts.length;
    }

    /** By far the most common container, so it is spared the indirect calls. */
    static final class OfArrayList extends Container {
        OfArrayList() {
            super("ArrayList", ArrayList.class, null, (setting, size) -> new ArrayList<>(size));
        }

        @Override
        Object make(@Nullable Object[] parts) throws Throwable {
            List<@Nullable Object> list = new ArrayList<>(parts.length);
            for (Object part : parts) {
                list.add(Node.value(part));
            }
            return list;
        }

        @Override
        Object makeFlat(@Nullable Object[] parts) {
            return new ArrayList<>(Arrays.asList(parts));
        }

        @Override
        long bytes(@Nullable Object[] parts) {
            return 40 + 4L * parts.length;
        }
    }
}
