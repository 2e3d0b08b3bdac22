package dev.stampede.adapter;

import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultimap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import dev.stampede.ValueAdapter;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Adapts Guava's immutable collections, whose hash tables and cached views cannot be copied field by field. */
final class Guava {

    private static final String RARE = "is one of Guava's rarer collections. Return a List, a Set or a Map";

    private Guava() {}

    /** A subtype comes before its supertype, since the first adapter that applies is used. */
    static List<ValueAdapter<?, ?>> adapters() {
        return List.of(
                SimpleAdapter.refusing(ImmutableSortedSet.class, RARE),
                SimpleAdapter.refusing(ImmutableSortedMap.class, RARE),
                SimpleAdapter.refusing(ImmutableMultiset.class, RARE),
                SimpleAdapter.refusing(ImmutableMultimap.class, RARE),
                new SimpleAdapter<List<?>, List<?>>(ImmutableList.class, true, List::copyOf, ImmutableList::copyOf),
                new SimpleAdapter<Collection<?>, List<?>>(ImmutableSet.class, true, List::copyOf, ImmutableSet::copyOf),
                new SimpleAdapter<>(ImmutableBiMap.class, true, Guava::entries, ImmutableBiMap::copyOf),
                new SimpleAdapter<>(ImmutableMap.class, true, Guava::entries, ImmutableMap::copyOf));
    }

    private static List<Map.Entry<Object, Object>> entries(Map<Object, Object> map) {
        return map.entrySet().stream().map(Map.Entry::copyOf).toList();
    }
}
