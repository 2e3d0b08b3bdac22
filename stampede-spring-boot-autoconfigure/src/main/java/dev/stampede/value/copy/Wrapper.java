package dev.stampede.value.copy;

import static dev.stampede.value.copy.Level.IMMUTABLE;
import static dev.stampede.value.copy.Level.MUTABLE;
import static dev.stampede.value.copy.Level.READ_ONLY;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An unmodifiable or synchronized view, whose one part is the collection behind it. That collection decides how keys
 * are compared, and may be lazy, so it is found rather than read through the view.
 */
final class Wrapper extends Shape {
    /** Stands for a plain collection with what is seen through a view. Making a real one would hash the keys. */
    record Contents(Object view) {}

    private final String name;
    private final Function<Object, Object> wrap;

    private <T> Wrapper(String name, Class<T> type, Level level, Function<T, Object> wrap) {
        super(type, level, ALL, List.of(type), 0);
        this.name = name + type.getSimpleName();
        this.wrap = backing -> wrap.apply(type.cast(backing));
    }

    @SuppressWarnings({"unchecked", "JdkObsolete"}) // class literals are raw; a LinkedList gets a view of its own class
    static void enter(Kinds.Table table) {
        List<Object> samples = List.of(new ArrayList<>(), new LinkedList<>(), new TreeSet<>(), new TreeMap<>());
        List<Wrapper> wrappers = List.of(
                unmodifiable(Collection.class, Collections::unmodifiableCollection),
                unmodifiable(List.class, Collections::unmodifiableList),
                unmodifiable(Set.class, Collections::unmodifiableSet),
                unmodifiable(SortedSet.class, Collections::unmodifiableSortedSet),
                unmodifiable(NavigableSet.class, Collections::unmodifiableNavigableSet),
                unmodifiable(Map.class, Collections::unmodifiableMap),
                unmodifiable(SortedMap.class, Collections::unmodifiableSortedMap),
                unmodifiable(NavigableMap.class, Collections::unmodifiableNavigableMap),
                new Wrapper("synchronized", Collection.class, MUTABLE, Collections::synchronizedCollection),
                new Wrapper("synchronized", List.class, MUTABLE, Collections::synchronizedList),
                new Wrapper("synchronized", Set.class, MUTABLE, Collections::synchronizedSet),
                new Wrapper("synchronized", Map.class, MUTABLE, Collections::synchronizedMap));
        for (Wrapper wrapper : wrappers) {
            samples.stream()
                    .filter(wrapper.type()::isInstance)
                    .forEach(sample ->
                            table.add(wrapper, wrapper.wrap.apply(sample).getClass()));
        }
        // The order of these differs between JVMs, so they are rebuilt as views of linked ones.
        table.add(
                new Wrapper("unmodifiable", Set.class, IMMUTABLE, Collections::unmodifiableSet),
                Set.of().getClass(),
                Set.of(0).getClass());
        table.add(
                new Wrapper("unmodifiable", Map.class, IMMUTABLE, Collections::unmodifiableMap),
                Map.of().getClass(),
                Map.of(0, 0).getClass());
    }

    private static <T> Wrapper unmodifiable(Class<T> type, Function<T, Object> wrap) {
        return new Wrapper("unmodifiable", type, READ_ONLY, wrap);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean isWrapper() {
        return true;
    }

    @Override
    @Nullable
    Object[] parts(Object value) {
        List<Object> inside = level == IMMUTABLE ? List.of() : Internals.of(value);
        // List.of and EnumSet show a stream only a stand-in, but are safe to read through the view.
        return new Object[] {!inside.isEmpty() && type().isInstance(inside.get(0)) ? inside.get(0) : new Contents(value)
        };
    }

    @Override
    Object create(@Nullable Object[] parts) throws Throwable {
        return wrap.apply(requireNonNull(Node.value(parts[0])));
    }

    @Override
    boolean intact(Object made, @Nullable Object[] parts) {
        return parts.length == 1;
    }

    @Override
    String label(int index) {
        return "";
    }
}
