package dev.stampede.core;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Stamp;
import dev.stampede.core.remote.RemoteRegion;
import dev.stampede.core.remote.RemoteRegion.Accepts;
import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Ask;
import dev.stampede.core.remote.RemoteRegion.Lease;
import dev.stampede.core.remote.RemoteRegion.Loaded;
import dev.stampede.core.remote.RemoteRegion.Origin;
import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.store.CacheKey;
import dev.stampede.core.store.Deadlines;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.LoadResult;
import dev.stampede.core.store.OwnResults;
import dev.stampede.value.copy.Snapshot;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a key's value with the result of a write. A put takes a stamp before its method runs, evicts the key, and
 * stores only if nobody else has evicted the key since the stamp. A transaction evicts a key once, however often it
 * has written it.
 *
 * <p>Of two racing puts, nobody can tell which wrote last. The one that wrote first, though, took its stamp before the
 * other evicted. So it either finds that eviction and stores nothing, or stores a value that the eviction then reaches.
 */
public final class Put {

    private static final CompletableFuture<?> DONE = CompletableFuture.completedFuture(true);

    private final Region region;
    private final Stamp began;
    private final Queue<Eviction> ownEvictions = new ConcurrentLinkedQueue<>();

    /** Begins a put. The write must not have begun yet, unless it is in a transaction. */
    public Put(Region region) {
        this.region = region;
        began = region.log.stamp();
    }

    /**
     * Evicts and stores, now or when the transaction has committed. The value is copied before this returns.
     *
     * @param evictions the eviction of the key, and any others that go with it
     * @return a future that never fails, and that does not wait for an open transaction
     */
    public CompletableFuture<?> complete(
            Object key, LoadResult result, List<Eviction> evictions, @Nullable OpenTransactions transaction) {
        Deadlines deadlines = region.policy().deadlines(result, region.now(), 0);
        Snapshot snapshot = deadlines == null ? null : region.snapshot(result.value());
        CompletableFuture<?> evicted = transaction == null
                ? region.invalidator.evict(evictions)
                : transaction.evict(region.invalidator, evictions);
        if (deadlines == null || snapshot == null) {
            return evicted;
        }
        CacheKey own = region.keys.of(key);
        if (transaction == null || transaction.hasEnded()) {
            return evicted.thenCompose(done -> store(new Value(own, snapshot, deadlines, began.local())));
        }
        OwnResults results = region.store.own;
        results.put(transaction, results.start(transaction), own, snapshot, deadlines, own.dependencies());
        // An entity may still change when its transaction flushes.
        if (transaction.acceptsCopyOf(snapshot)) {
            long since = Math.min(began.local(), transaction.stampIn(region.log).local());
            transaction.afterCommit(own.dependencies(), () -> store(new Value(own, snapshot, deadlines, since)));
        }
        return evicted;
    }

    /** Notes evictions that the put's own method has made and seen applied. They are no rival's. */
    public void noteOwn(List<Eviction> evictions) {
        ownEvictions.addAll(evictions);
    }

    private CompletableFuture<?> store(Value value) {
        RemoteRegion remote = region.remote;
        if (remote == null) {
            storeLocally(value, 0);
            return DONE;
        }
        Ask ask = new Ask(value.key.digest(), value.key.variant(), Accepts.NOTHING, false);
        // Encoding may run the application's code, which has no place on an I/O thread.
        return remote.acquire(List.of(ask))
                .thenComposeAsync(answers -> publish(remote, answers.get(0), value), region.scheduler::execute);
    }

    private CompletableFuture<?> publish(RemoteRegion remote, AcquireResult answer, Value value) {
        if (!(answer instanceof AcquireResult.Leased leased)) {
            storeLocally(value, 0);
            return DONE;
        }
        Lease lease = leased.lease();
        Stamp stamp = storeLocally(value, lease.version());
        if (stamp == null) {
            remote.release(List.of(lease), Release.ABANDONED);
            return DONE;
        }
        // A rival may have deleted the key before the lease was given, so only the log can judge this value.
        Origin origin = new Origin(stamp.remote(), value.key.dependencies());
        return remote.complete(List.of(new Loaded(lease, value.snapshot, origin, value.deadlines)));
    }

    /** Returns the stamp after which any eviction reaches the new entry, or null if nothing was stored. */
    private @Nullable Stamp storeLocally(Value value, long version) {
        CacheKey key = value.key;
        Stamp stamp = region.log.stamp();
        long own = ownEvictions.stream()
                .filter(eviction -> key.dependencies().isEvictedBy(eviction.dependency()))
                .count();
        if (!region.log.evictedExactly(1 + own, value.since, key.dependencies())) {
            return null;
        }
        Entry entry =
                new Entry(key, value.snapshot, value.deadlines, key.dependencies(), stamp, region.nextOrder(), version);
        if (!region.hasRoomFor(entry)) {
            return null;
        }
        region.store.put(key.local(), entry);
        return stamp;
    }

    /** A value to store, with the position of the eviction log when its write, or its transaction, began. */
    private record Value(CacheKey key, Snapshot snapshot, Deadlines deadlines, long since) {}
}
