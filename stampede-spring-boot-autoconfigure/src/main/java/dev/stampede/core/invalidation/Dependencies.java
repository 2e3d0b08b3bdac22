package dev.stampede.core.invalidation;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * What a result is evicted with: its key, its name, its tags, and the dependencies of the coalesced calls that it was
 * built from. It is an immutable set of {@link DependencyIds}.
 */
public final class Dependencies {

    /** The most tags and parts that are followed one by one. Past that, a result depends on their whole names. */
    public static final int LIMIT = 10_000;

    /** The empty set. */
    public static final Dependencies NONE = new Dependencies(new long[0]);

    /** These are sorted and distinct. */
    final long[] ids;

    private Dependencies(long[] ids) {
        this.ids = ids;
    }

    /** Returns the set of these ids. It takes the array over. */
    public static Dependencies of(long... ids) {
        Arrays.sort(ids);
        int size = 0;
        for (long id : ids) {
            if (size == 0 || ids[size - 1] != id) {
                ids[size++] = id;
            }
        }
        return new Dependencies(size == ids.length ? ids : Arrays.copyOf(ids, size));
    }

    /** Returns the dependency that every eviction in a name evicts. */
    public static Dependencies onAnyKeyOf(String name) {
        return of(DependencyIds.wildcardOf(DependencyIds.of(name, "")));
    }

    /** Returns the union of many sets. */
    public static Dependencies union(List<Dependencies> sets) {
        int size = 0;
        for (Dependencies set : sets) {
            size += set.ids.length;
        }
        LongBuffer all = LongBuffer.allocate(size);
        sets.forEach(set -> all.put(set.ids));
        return of(all.array());
    }

    /** Returns the union of both sets. */
    public Dependencies and(Dependencies other) {
        if (other.ids.length == 0) {
            return this;
        }
        long[] both = Arrays.copyOf(ids, ids.length + other.ids.length);
        System.arraycopy(other.ids, 0, both, ids.length, other.ids.length);
        return of(both);
    }

    /** Returns this set if it is within a limit, and otherwise one that any eviction in the same names evicts. */
    public Dependencies limitedTo(int limit) {
        return ids.length <= limit
                ? this
                : of(Arrays.stream(ids).map(DependencyIds::wildcardOf).toArray());
    }

    /** Returns whether evicting these ids may evict a dependency. For a wildcard, any id at all is taken to. */
    public boolean anyIn(Set<Long> evicted) {
        return !evicted.isEmpty()
                && Arrays.stream(ids).anyMatch(id -> DependencyIds.isWildcard(id) || evicted.contains(id));
    }

    /** Returns those that are tags. */
    public Dependencies tags() {
        long anyTag = onAnyKeyOf(Eviction.TAGS).ids[0];
        return new Dependencies(Arrays.stream(ids)
                .filter(id -> DependencyIds.wildcardOf(id) == anyTag)
                .toArray());
    }

    /** Returns the ids, in a new array. */
    public long[] toArray() {
        return ids.clone();
    }

    /** Returns the number of ids. */
    public int size() {
        return ids.length;
    }

    public boolean isEvictedBy(long id) {
        return Arrays.binarySearch(ids, id) >= 0 || Arrays.binarySearch(ids, DependencyIds.wildcardOf(id)) >= 0;
    }
}
