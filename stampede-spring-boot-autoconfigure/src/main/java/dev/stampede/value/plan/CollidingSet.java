package dev.stampede.value.plan;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.Spliterator;
import org.jspecify.annotations.Nullable;

/**
 * The copy of a set whose elements share a few hash codes, as entities with a constant {@code hashCode} do. Filling a
 * hash table with them takes quadratic time, and gains nothing over a list. It extends {@code HashSet} only so that it
 * fits wherever its original did.
 */
final class CollidingSet<E extends @Nullable Object> extends HashSet<E> {

    private static final long serialVersionUID = 1;
    private static final int MIN_SIZE = 32;
    private static final int MAX_HASH_CODES = 4;

    /** Transient, so that this set has the key of any other with its elements. */
    private final transient ArrayList<E> elements = new ArrayList<>();

    static boolean suits(Set<?> set) {
        return set.size() >= MIN_SIZE
                && set.stream()
                                .map(Objects::hashCode)
                                .distinct()
                                .limit(MAX_HASH_CODES + 1)
                                .count()
                        <= MAX_HASH_CODES;
    }

    /** Adds elements that are known to differ from each other. */
    void addDistinct(Collection<E> distinct) {
        elements.addAll(distinct);
    }

    @Override
    public boolean add(E element) {
        return !elements.contains(element) && elements.add(element);
    }

    @Override
    public boolean remove(@Nullable Object element) {
        return elements.remove(element);
    }

    @Override
    public boolean contains(@Nullable Object element) {
        return elements.contains(element);
    }

    @Override
    public void clear() {
        elements.clear();
    }

    @Override
    public int size() {
        return elements.size();
    }

    @Override
    public boolean isEmpty() {
        return elements.isEmpty();
    }

    @Override
    public Iterator<E> iterator() {
        return elements.iterator();
    }

    @Override
    public Spliterator<E> spliterator() {
        return elements.spliterator();
    }

    @Override
    public Object[] toArray() {
        return elements.toArray();
    }

    @Override
    public <T> T[] toArray(T[] array) {
        return elements.toArray(array);
    }

    @Override
    public Object clone() {
        return new LinkedHashSet<>(elements);
    }

    private Object writeReplace() {
        return clone();
    }
}
