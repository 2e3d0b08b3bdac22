package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.Eviction;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Evictions for which one step has failed, kept until a retry succeeds. Its monitor guards the writes. */
final class EvictionBacklog {

    /** With more evictions than this, the name that has the most of them is evicted as a whole. */
    static final int LIMIT = 10_000;

    /** An eviction with the number of its last failure, so that a retry settles only what had failed before it. */
    private record Debt(Eviction eviction, long number) {}

    private final Map<Long, Debt> byDependency = new ConcurrentHashMap<>();
    private long failures;

    boolean isEmpty() {
        return byDependency.isEmpty();
    }

    boolean contains(Eviction eviction) {
        return byDependency.containsKey(eviction.dependency());
    }

    /** Returns whether any of the evictions may reach a result with these dependencies. */
    boolean reaches(Dependencies dependencies) {
        return dependencies.anyIn(byDependency.keySet());
    }

    synchronized void addAll(Collection<Eviction> evictions) {
        for (Eviction eviction : evictions) {
            add(eviction);
            if (byDependency.size() > LIMIT) {
                collapseLargestName();
            }
        }
    }

    /** Tries the step again. It gives the evictions for which it has failed once more. */
    CompletableFuture<?> retry(Function<List<Eviction>, CompletableFuture<List<Eviction>>> step) {
        List<Debt> debts = List.copyOf(byDependency.values());
        return step.apply(debts.stream().map(Debt::eviction).toList()).thenAccept(failed -> {
            Set<Eviction> stillOwed = Set.copyOf(failed);
            for (Debt debt : debts) {
                if (!stillOwed.contains(debt.eviction)) {
                    byDependency.remove(debt.eviction.dependency(), debt);
                }
            }
        });
    }

    private void add(Eviction eviction) {
        byDependency.put(eviction.dependency(), new Debt(eviction, ++failures));
    }

    /** The name goes in before its keys go out, so that a reader always finds one or the other. */
    private void collapseLargestName() {
        Map<String, Long> sizes = byDependency.values().stream()
                .collect(Collectors.groupingBy(debt -> debt.eviction.name(), Collectors.counting()));
        String name =
                Collections.max(sizes.entrySet(), Map.Entry.comparingByValue()).getKey();
        add(Eviction.ofName(name));
        byDependency
                .values()
                .removeIf(debt -> debt.eviction.kind() != Eviction.Kind.NAME
                        && debt.eviction.name().equals(name));
    }
}
