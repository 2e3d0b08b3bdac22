package dev.stampede.core.invalidation;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** The evictions that wait for the end of one {@link Transaction}, whose monitor guards them. */
final class PendingEvictions {

    /** The most keys of a name that wait. Beyond that the whole name is evicted. */
    private static final int MOST_KEYS = 100_000;

    private static final System.Logger LOG = System.getLogger(PendingEvictions.class.getName());
    private static final Set<String> OVERFLOWN_NAMES = ConcurrentHashMap.newKeySet();

    /** A child context has an engine of its own, so a transaction may evict from several. */
    private final Map<Delivery, Map<String, Set<Eviction>>> byDelivery = new HashMap<>();

    /** The number of the last eviction of each dependency. */
    private final Map<Long, Long> numbers = new HashMap<>();

    private long count;

    /** Returns the number of evictions so far, which counts a repeated one again. */
    long count() {
        return count;
    }

    void add(Delivery delivery, Collection<Eviction> evictions) {
        Map<String, Set<Eviction>> byName = byDelivery.computeIfAbsent(delivery, first -> new TreeMap<>());
        List<Eviction> added = new ArrayList<>(evictions.size());
        List<Eviction> covered = new ArrayList<>(0);
        for (Eviction eviction : evictions) {
            Set<Eviction> ofItsName = byName.computeIfAbsent(eviction.name(), name -> new LinkedHashSet<>());
            Eviction kept = standIn(eviction, ofItsName);
            if (!ofItsName.contains(kept)) {
                if (kept.kind() == Eviction.Kind.NAME) {
                    covered.addAll(ofItsName);
                    ofItsName.clear();
                }
                ofItsName.add(kept);
                added.add(kept);
            }
            numbers.put(kept.dependency(), ++count);
        }
        delivery.invalidator().countDeferred(added, 1);
        delivery.invalidator().countDeferred(covered, -1);
    }

    /** Returns what stands for an eviction among those of its name: itself, or that of the whole name. */
    private static Eviction standIn(Eviction eviction, Set<Eviction> ofItsName) {
        Eviction wholeName = Eviction.ofName(eviction.name());
        if (!eviction.equals(wholeName) && !ofItsName.contains(wholeName)) {
            if (ofItsName.size() < MOST_KEYS || ofItsName.contains(eviction)) {
                return eviction;
            }
            warnOfOverflow(eviction.name());
        }
        return wholeName;
    }

    private static void warnOfOverflow(String name) {
        if (OVERFLOWN_NAMES.add(name)) {
            LOG.log(
                    Level.WARNING,
                    "A transaction evicts all of " + Eviction.describe(name) + ", because more than " + MOST_KEYS
                            + " of their evictions wait for its end. Use shorter transactions.");
        }
    }

    /** Returns whether any but the first so many evictions may reach a result with these dependencies. */
    boolean reach(Dependencies dependencies, long skipped) {
        if (count > skipped) {
            for (long id : dependencies.ids) {
                if (DependencyIds.isWildcard(id) || numbers.getOrDefault(id, 0L) > skipped) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Makes the evictions, as {@link Delivery#make} does. The future completes when all of them hold. */
    CompletableFuture<?> apply(boolean undone, boolean canWait) {
        List<CompletableFuture<?>> applied = new ArrayList<>(byDelivery.size());
        forEach((delivery, all) -> applied.add(delivery.make(all, undone, canWait)
                .thenRun(() -> delivery.invalidator().countDeferred(all, -1))));
        return CompletableFuture.allOf(applied.toArray(CompletableFuture<?>[]::new));
    }

    /** Forgets the evictions, without applying them. */
    void discard() {
        forEach((delivery, all) -> delivery.invalidator().countDeferred(all, -1));
        byDelivery.clear();
        numbers.clear();
        count = 0;
    }

    private void forEach(BiConsumer<Delivery, List<Eviction>> action) {
        byDelivery.forEach((delivery, byName) -> {
            List<Eviction> all = new ArrayList<>();
            byName.values().forEach(all::addAll);
            action.accept(delivery, all);
        });
    }
}
