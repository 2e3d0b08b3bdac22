package dev.stampede.core;

import dev.stampede.core.execution.BackgroundRefreshes;
import dev.stampede.core.execution.Permits;
import dev.stampede.core.monitoring.Counts;
import dev.stampede.core.store.Policy;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** One name: the regions of its methods, its limits and its counts. */
public final class NamedCache {

    /**
     * What a name may use.
     *
     * @param maxMemory estimated bytes, in equal shares for its regions
     * @param maxConcurrentLoads 0 for no limit
     */
    public record Limits(long maxMemory, int maxConcurrentLoads) {}

    final Services services;
    final @Nullable Permits permits;

    private final Verifier verifier;
    private final BackgroundRefreshes.OfName refreshes;
    private final String name;
    private final Limits limits;
    private final Counts counts;
    private final List<Region> regions = new CopyOnWriteArrayList<>();

    NamedCache(Services services, String name, Limits limits) {
        this.services = services;
        this.name = name;
        this.limits = limits;
        counts = new Counts(name);
        verifier = new Verifier(services.time().nanoTime());
        refreshes = services.refreshes().new OfName();
        permits = limits.maxConcurrentLoads == 0 ? null : new Permits(limits.maxConcurrentLoads);
    }

    /** Adds the region of a method. */
    public synchronized Region add(Region.Owner owner, Policy policy) {
        long share = limits.maxMemory / (regions.size() + 1);
        regions.forEach(region -> region.store.resize(share));
        Region added = new Region(services, counts, permits, refreshes, verifier, owner, policy, share);
        regions.add(added);
        services.invalidator().noteReplicaLag(policy.replicaLag());
        return added;
    }

    /** Returns the name. */
    public String name() {
        return name;
    }

    /** Returns its limits. */
    public Limits limits() {
        return limits;
    }

    /** Returns its live counts. */
    public Counts counts() {
        return counts;
    }

    /** Returns its regions, of which a name that is only evicted has none. */
    public List<Region> regions() {
        return List.copyOf(regions);
    }

    /** Returns the number of local entries, with expired and evicted ones that are not yet swept. */
    public long size() {
        return regions.stream().mapToLong(region -> region.store.size()).sum();
    }

    /** Returns the estimated bytes of the local entries. */
    public long memory() {
        return regions.stream().mapToLong(region -> region.store.bytes()).sum();
    }

    /** Drops the entries that can never be served again. This takes time in proportion to the entries. */
    public void sweep() {
        regions.forEach(region -> region.store.sweep(region.now()));
    }
}
