package dev.stampede.core;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.store.Lifetime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects what a load's result inherits from its parts: the coalesced calls that the load makes, on any thread. */
final class Parts {

    /**
     * What a result inherits.
     *
     * @param traits what the parts took from their caller, each with the label of a method that did
     */
    record Inherited(Dependencies dependencies, Lifetime lifetime, Map<Trait, String> traits) {

        static final Inherited NOTHING = new Inherited(Dependencies.NONE, Lifetime.UNLIMITED, Map.of());
    }

    // The monitor guards all of these.
    private final List<Dependencies> dependencies = new ArrayList<>();
    private final Map<Trait, String> traits = new LinkedHashMap<>();
    private int ids;
    private Lifetime lifetime = Lifetime.UNLIMITED;
    private int running;

    /** Adds a result that a method has given the load. */
    synchronized void add(String method, List<Trait> itsTraits, Dependencies itsDependencies, Lifetime itsLifetime) {
        itsTraits.forEach(trait -> traits.putIfAbsent(trait, method));
        limit(itsLifetime);
        dependencies.add(itsDependencies);
        ids += itsDependencies.size();
        if (ids > 4 * Dependencies.LIMIT) {
            Dependencies merged = Dependencies.union(dependencies).limitedTo(Dependencies.LIMIT);
            dependencies.clear();
            dependencies.add(merged);
            ids = merged.size();
        }
    }

    synchronized void limit(Lifetime ofPart) {
        lifetime = lifetime.and(ofPart);
    }

    /** Counts the calls that have begun and not ended. */
    synchronized void countRunning(int change) {
        running += change;
    }

    /** A part that is still running is one that the load has given up on, which is as good as a failure. */
    synchronized Inherited inherited() {
        return new Inherited(
                Dependencies.union(dependencies),
                running > 0 ? lifetime.and(Lifetime.BRIEF) : lifetime,
                traits.isEmpty() ? Map.of() : new LinkedHashMap<>(traits));
    }
}
