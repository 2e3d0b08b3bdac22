package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.Eviction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * The evictions that the remote tier has yet to confirm. Each is queued for its first attempt, under way, or waiting
 * for a retry. The monitor guards the writes.
 */
final class EvictionBacklog {

    /** The attempt of a debt that is waiting for one. */
    private static final long WAITING = 0;

    private static final long QUEUED = -1;

    /**
     * The steps of an eviction that are still to be taken.
     *
     * @param attempt the number of the attempt that is under way. An attempt settles only the debts that still have its
     *     number, since the same eviction may have been made again after it was sent.
     */
    record Debt(Eviction eviction, boolean delete, boolean append, long attempt) {

        Debt(Eviction eviction, boolean delete, boolean append) {
            this(eviction, delete, append, WAITING);
        }
    }

    private final Map<Long, Debt> byDependency = new ConcurrentHashMap<>();
    private final Set<Long> queued = new LinkedHashSet<>();
    private long attempts;

    /** How many waiting debts the samples have passed so far. */
    private long sampled;

    /** Returns the number of evictions. */
    int size() {
        return byDependency.size();
    }

    /** Returns whether any of the evictions may reach a result with these dependencies. */
    boolean reaches(Dependencies dependencies) {
        return dependencies.anyIn(byDependency.keySet());
    }

    /** Adds debts that wait for a retry. */
    synchronized void add(List<Debt> debts) {
        debts.forEach(debt -> put(debt, WAITING));
    }

    /** Adds debts for the next {@link #beginQueued}. Repeats of an eviction become one. */
    synchronized void queue(List<Debt> debts) {
        debts.forEach(debt -> queued.add(put(debt, QUEUED).eviction.dependency()));
    }

    /** Returns the queued debts, with any steps that were owed already. They are under way from now on. */
    synchronized List<Debt> beginQueued() {
        List<Debt> debts =
                queued.stream().map(byDependency::get).filter(Objects::nonNull).toList();
        queued.clear();
        return begin(debts);
    }

    /** Returns all debts, even those that another thread is about to send. They are under way from now on. */
    synchronized List<Debt> beginAll() {
        return begin(List.copyOf(byDependency.values()));
    }

    synchronized boolean hasQueued() {
        return !queued.isEmpty();
    }

    /**
     * Returns so many of the waiting debts at most, which are under way from now on. Each sample begins where the last
     * one ended, so debts that keep failing hold up no others.
     */
    synchronized List<Debt> beginWaiting(long most) {
        List<Debt> debts = byDependency.values().stream()
                .filter(debt -> debt.attempt == WAITING)
                .skip(most < size() ? sampled : 0)
                .limit(most)
                .toList();
        sampled = debts.size() < most ? 0 : sampled + most;
        return begin(debts);
    }

    /** Ends an attempt, given what is left of its debts. Those wait for a retry, and the others go. */
    synchronized void end(List<Debt> sent, List<Debt> left) {
        for (Debt debt : left) {
            byDependency.computeIfPresent(
                    debt.eviction.dependency(), (id, owed) -> owed.attempt == sent.get(0).attempt ? debt : owed);
        }
        sent.forEach(debt -> byDependency.remove(debt.eviction.dependency(), debt));
    }

    /** Replaces the keys of the largest names with those names until the limit holds, and returns the names. */
    synchronized List<String> shrinkTo(int limit) {
        if (size() <= limit) {
            return List.of();
        }
        List<List<Eviction>> byName = new ArrayList<>(byDependency.values().stream()
                .filter(debt -> debt.attempt == WAITING)
                .map(Debt::eviction)
                .collect(Collectors.groupingBy(Eviction::name))
                .values());
        byName.sort(Comparator.comparingInt(evictions -> -evictions.size()));
        int waiting = byName.stream().mapToInt(List::size).sum();
        List<String> names = new ArrayList<>();
        for (List<Eviction> evictions : byName) {
            if (waiting > limit && evictions.size() > 1) {
                // The name goes in before its keys go out, so that a reader always finds one or the other.
                Eviction whole = Eviction.ofName(evictions.get(0).name());
                put(new Debt(whole, true, true), WAITING);
                evictions.stream()
                        .filter(eviction -> eviction.dependency() != whole.dependency())
                        .forEach(eviction -> byDependency.remove(eviction.dependency()));
                waiting -= evictions.size() - 1;
                names.add(whole.name());
            }
        }
        return names;
    }

    private List<Debt> begin(List<Debt> debts) {
        long attempt = ++attempts;
        return debts.stream().map(debt -> put(debt, attempt)).toList();
    }

    private Debt put(Debt debt, long attempt) {
        return byDependency.compute(debt.eviction.dependency(), (id, known) -> {
            Debt earlier = known == null ? debt : known;
            return new Debt(debt.eviction, debt.delete || earlier.delete, debt.append || earlier.append, attempt);
        });
    }
}
