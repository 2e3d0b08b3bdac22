package dev.stampede.core;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.DependencyIds;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.invalidation.Invalidator;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.monitoring.CallOutcome;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.remote.RemoteRegion;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.store.Policy;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The waiting room in front of a cache that is not Stampede's. It stores nothing. A call that has missed that cache
 * takes a {@link Turn}, which lets one caller load while the others wait and then look in the cache again.
 */
public final class Gate {

    /**
     * A key of the cache. Two keys that are taken for one cost a wait, and never a wrong value.
     *
     * @param text names the key, in leases and evictions too
     * @param local the key itself if its cache is local to this JVM, and null if other instances may share the cache
     */
    public record Key(String text, @Nullable Object local) {

        /** The text cannot change, so a leader is still found at its end if the method has changed the key. */
        @Override
        public int hashCode() {
            return text.hashCode();
        }
    }

    /** Whether the configuration lets calls wait. */
    public final boolean enabled;

    final NamedCache cache;
    final LogInvalidator invalidator;
    final long timeout;
    final @Nullable RemoteRegion remote;

    /** For each key that is being loaded, the turn that the others wait for. */
    final Map<Key, Turn> leaders = new ConcurrentHashMap<>();

    private final AtomicLong loads = new AtomicLong();
    private final LongAdder hits;
    private final Invalidator withinThisJvm;

    /** Creates the gate of a name. Of the policy, only the timeout and whether it is distributed apply. */
    public Gate(NamedCache cache, Policy policy, boolean enabled) {
        this.cache = cache;
        this.enabled = enabled;
        invalidator = cache.services.invalidator();
        withinThisJvm = new WithinThisJvm(invalidator.log);
        hits = cache.counts().counter(CallOutcome.HIT_LOCAL);
        timeout = Policy.nanos(policy.timeout());
        RemoteTier tier = cache.services.tier();
        remote = tier == null || !policy.distributed()
                ? null
                : tier.open(new RemoteTier.Source(
                        cache.name(), "gate", Void.class, Gate.class.getClassLoader(), policy, why -> {}));
    }

    /** Counts a call that found its value at once. */
    public void countHit() {
        hits.increment();
    }

    /** Counts a call whose condition kept it from the cache. */
    public void countBypass() {
        cache.counts().counter(CallOutcome.BYPASS).increment();
        cache.counts().countMisses(MissReason.CONDITION, 1);
    }

    /** Returns how many loads have ended. A call reads this before it looks, to tell later whether its miss is current. */
    public long loads() {
        return loads.get();
    }

    /**
     * Keeps later calls from waiting for a load that began before a write. A null key stands for all keys.
     *
     * @param shared whether other instances may be loading into the cache that was written
     */
    @SuppressWarnings("FutureReturnValueIgnored") // No caller waits for these evictions.
    public void outdate(@Nullable Key key, boolean shared, @Nullable OpenTransactions transaction) {
        List<Eviction> evictions =
                List.of(key == null ? Eviction.ofName(cache.name()) : invalidator.evictionOf(cache.name(), key.text));
        Invalidator reach = shared && remote != null ? invalidator : withinThisJvm;
        if (transaction == null) {
            reach.evictWithoutWaiting(evictions);
        } else {
            transaction.evict(reach, evictions);
        }
    }

    void countLoad() {
        loads.incrementAndGet();
    }

    /** Returns the id by which the log and the leases know a key. */
    long id(Key key) {
        return DependencyIds.of(cache.name(), invalidator.digest(key.text));
    }

    /** Returns whether a key has been written since a position of the log. */
    boolean isOutdated(Key key, long since) {
        return invalidator.log.evictedAfter(
                since, Dependencies.of(id(key), Eviction.ofName(cache.name()).dependency()));
    }

    /** Outdates only this JVM's flights, so that a write to a local cache neither waits for Redis nor fills its log. */
    private record WithinThisJvm(EvictionLog log) implements Invalidator {

        @Override
        public CompletableFuture<?> evict(Collection<Eviction> evictions) {
            evictWithoutWaiting(evictions);
            return CompletableFuture.completedFuture(true);
        }

        @Override
        public void evictWithoutWaiting(Collection<Eviction> evictions) {
            evictions.forEach(eviction -> log.record(eviction.dependency()));
        }

        /** Nothing is stored here that a hit must check, or that could outlive this instance. */
        @Override
        public void countDeferred(Collection<Eviction> evictions, int change) {}
    }
}
