package dev.stampede.adapter;

import com.google.common.collect.ContiguousSet;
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
import dev.stampede.value.plan.Refusal;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Adapts Guava's immutable collections, whose hash tables and cached views cannot be copied field by field. */
final class Guava {

    record SortedSurrogate<E>(Comparator<Object> order, List<E> contents) {}

    /** An order is null unless the collection keeps its elements, or the values of each key, sorted. */
    record EntriesSurrogate(@Nullable Comparator<Object> order, List<Map.Entry<Object, Object>> entries) {}

    private Guava() {}

    /** A subtype comes before its supertype, since the first adapter that applies is used. */
    static List<ValueAdapter<?, ?>> adapters() {
        return List.of(
                SimpleAdapter.<ImmutableSortedSet<Object>, SortedSurrogate<Object>>immutable(
                        ImmutableSortedSet.class,
                        Guava::sortedElements,
                        sorted -> ImmutableSortedSet.copyOf(sorted.order, sorted.contents)),
                SimpleAdapter.<ImmutableSortedMap<Object, Object>, SortedSurrogate<Map.Entry<Object, Object>>>immutable(
                        ImmutableSortedMap.class,
                        map -> new SortedSurrogate<>(map.comparator(), plain(map.entrySet())),
                        sorted -> ImmutableSortedMap.copyOf(sorted.contents, sorted.order)),
                collection(ImmutableList.class, ImmutableList::copyOf),
                collection(ImmutableSet.class, ImmutableSet::copyOf),
                SimpleAdapter.immutable(ImmutableMultiset.class, Guava::counts, Guava::multiset),
                map(ImmutableBiMap.class, ImmutableBiMap::copyOf),
                map(ImmutableMap.class, ImmutableMap::copyOf),
                new SimpleAdapter<>(ImmutableListMultimap.class, true, Guava::entries, Guava::listMultimap),
                new SimpleAdapter<>(ImmutableSetMultimap.class, true, Guava::entries, Guava::setMultimap));
    }

    private static ValueAdapter<?, ?> collection(
            Class<?> type, Function<List<Object>, ImmutableCollection<Object>> factory) {
        return new SimpleAdapter<>(type, true, List::copyOf, factory);
    }

    private static ValueAdapter<?, ?> map(
            Class<?> type, Function<List<Map.Entry<Object, Object>>, ImmutableMap<Object, Object>> factory) {
        return new SimpleAdapter<>(type, true, map -> plain(map.entrySet()), factory);
    }

    private static SortedSurrogate<Object> sortedElements(ImmutableSortedSet<Object> set) {
        if (ContiguousSet.class.isInstance(set)) {
            throw new Refusal("is a ContiguousSet, whose elements may be too many to list. Return its Range");
        }
        return new SortedSurrogate<>(set.comparator(), List.copyOf(set));
    }

    private static EntriesSurrogate counts(ImmutableMultiset<Object> multiset) {
        return new EntriesSurrogate(
                multiset instanceof ImmutableSortedMultiset<Object> sorted ? sorted.comparator() : null,
                multiset.entrySet().stream()
                        .map(entry -> Map.<Object, Object>entry(entry.getElement(), entry.getCount()))
                        .toList());
    }

    private static ImmutableMultiset<Object> multiset(EntriesSurrogate counts) {
        ImmutableMultiset.Builder<Object> builder =
                counts.order == null ? ImmutableMultiset.builder() : ImmutableSortedMultiset.orderedBy(counts.order);
        counts.entries.forEach(entry -> builder.addCopies(entry.getKey(), (Integer) entry.getValue()));
        return builder.build();
    }

    private static EntriesSurrogate entries(ImmutableMultimap<Object, Object> multimap) {
        // The values of an absent key are an empty collection with the order of all others.
        return new EntriesSurrogate(
                multimap.get(new Object()) instanceof ImmutableSortedSet<Object> sorted ? sorted.comparator() : null,
                plain(multimap.entries()));
    }

    private static ImmutableMultimap<Object, Object> listMultimap(EntriesSurrogate surrogate) {
        return ImmutableListMultimap.copyOf(surrogate.entries);
    }

    private static ImmutableMultimap<Object, Object> setMultimap(EntriesSurrogate surrogate) {
        ImmutableSetMultimap.Builder<Object, Object> builder = ImmutableSetMultimap.builder();
        if (surrogate.order != null) {
            builder.orderValuesBy(surrogate.order);
        }
        return builder.putAll(surrogate.entries).build();
    }

    private static List<Map.Entry<Object, Object>> plain(Collection<Map.Entry<Object, Object>> entries) {
        return entries.stream()
                .map(entry -> Map.entry(entry.getKey(), entry.getValue()))
                .toList();
    }
}
