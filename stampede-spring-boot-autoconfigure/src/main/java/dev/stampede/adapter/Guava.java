package dev.stampede.adapter;

import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableCollection;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultimap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedMultiset;
import com.google.common.collect.ImmutableSortedSet;
import dev.stampede.ValueAdapter;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Adapts Guava's immutable collections, whose hash tables and cached views cannot be copied field by field. */
final class Guava {

    record SortedSurrogate<E>(Comparator<Object> order, List<E> contents) {}

    private Guava() {}

    /** A subtype comes before its supertype, since the first adapter that applies is used. */
    static List<ValueAdapter<?, ?>> adapters() {
        return List.of(
                SimpleAdapter.<ImmutableSortedSet<Object>, SortedSurrogate<Object>>immutable(
                        ImmutableSortedSet.class,
                        set -> new SortedSurrogate<>(set.comparator(), List.copyOf(set)),
                        sorted -> ImmutableSortedSet.copyOf(sorted.order, sorted.contents)),
                SimpleAdapter.<ImmutableSortedMultiset<Object>, SortedSurrogate<Object>>immutable(
                        ImmutableSortedMultiset.class,
                        set -> new SortedSurrogate<>(set.comparator(), List.copyOf(set)),
                        sorted -> ImmutableSortedMultiset.copyOf(sorted.order, sorted.contents)),
                SimpleAdapter.<ImmutableSortedMap<Object, Object>, SortedSurrogate<Map.Entry<Object, Object>>>immutable(
                        ImmutableSortedMap.class,
                        map -> new SortedSurrogate<>(map.comparator(), plain(map.entrySet())),
                        sorted -> ImmutableSortedMap.copyOf(sorted.contents, sorted.order)),
                collection(ImmutableList.class, ImmutableList::copyOf),
                collection(ImmutableSet.class, ImmutableSet::copyOf),
                collection(ImmutableMultiset.class, ImmutableMultiset::copyOf),
                map(ImmutableBiMap.class, ImmutableBiMap::copyOf),
                map(ImmutableMap.class, ImmutableMap::copyOf),
                multimap(ImmutableListMultimap.class, ImmutableListMultimap::copyOf),
                multimap(ImmutableSetMultimap.class, ImmutableSetMultimap::copyOf));
    }

    private static ValueAdapter<?, ?> collection(
            Class<?> type, Function<List<Object>, ImmutableCollection<Object>> factory) {
        return new SimpleAdapter<>(type, true, List::copyOf, factory);
    }

    private static ValueAdapter<?, ?> map(
            Class<?> type, Function<List<Map.Entry<Object, Object>>, ImmutableMap<Object, Object>> factory) {
        return new SimpleAdapter<>(type, true, map -> plain(map.entrySet()), factory);
    }

    private static ValueAdapter<?, ?> multimap(
            Class<?> type, Function<List<Map.Entry<Object, Object>>, ImmutableMultimap<Object, Object>> factory) {
        return new SimpleAdapter<>(type, true, map -> plain(map.entries()), factory);
    }

    private static List<Map.Entry<Object, Object>> plain(Collection<Map.Entry<Object, Object>> entries) {
        return entries.stream()
                .map(entry -> Map.entry(entry.getKey(), entry.getValue()))
                .toList();
    }
}
