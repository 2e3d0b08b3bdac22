package dev.stampede.core;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Stamp;
import dev.stampede.core.monitoring.CallOutcome;
import dev.stampede.core.remote.RemoteEvictions;
import dev.stampede.core.remote.RemoteRegion;
import dev.stampede.core.remote.RemoteRegion.Accepts;
import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Ask;
import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.remote.RemoteRegion.Stored;
import dev.stampede.core.store.CacheKey;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.Lifetime;
import dev.stampede.value.copy.Snapshot;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a key's fresh value in both tiers, for a caller that has no method to run. It neither leads a flight nor
 * waits for one. The load around it is not evicted with the key, since it may be about to put that key itself.
 *
 * @param transaction what the caller runs in
 * @param parent the load that the caller is part of
 */
public record Peek(
        Region region,
        @Nullable OpenTransactions transaction,
        @Nullable LoadContext parent) {

    /** Gives the value, or null if there is none. The future never fails, and a local hit completes it at once. */
    public CompletableFuture<@Nullable Snapshot> find(Object key) {
        RemoteEvictions evictions = region.remoteEvictions;
        return evictions != null && evictions.isOverdue(region.now())
                ? evictions.catchUpForCaller().thenComposeAsync(read -> search(key), this::onWorker)
                : search(key);
    }

    private CompletableFuture<@Nullable Snapshot> search(Object key) {
        Entry own = region.store.own.get(transaction, key, region.now());
        if (own != null && transaction != null && transaction.acceptsCopyOf(own.snapshot)) {
            return CompletableFuture.completedFuture(hit(own, CallOutcome.HIT_LOCAL));
        }
        Entry local = region.store.get(key);
        RemoteRegion remote = region.remote;
        if (remote == null || (local != null && local.isFresh(region.now()))) {
            return CompletableFuture.completedFuture(serve(key, local, CallOutcome.HIT_LOCAL));
        }
        CacheKey cacheKey = region.keys.of(key);
        Stamp stamp = region.log.stamp();
        long order = region.nextOrder();
        return remote.acquire(List.of(new Ask(cacheKey.digest(), cacheKey.variant(), Accepts.FRESH, false)))
                .thenCompose(Objects.requireNonNull(region.remoteEvictions).validator()::awaitHistory)
                .thenApplyAsync(
                        answers -> {
                            Stored stored = found(remote, answers.get(0));
                            Entry entry = stored == null ? null : region.keep(cacheKey, stored, stamp, order);
                            return serve(key, entry, CallOutcome.HIT_REDIS);
                        },
                        this::onWorker);
    }

    private static @Nullable Stored found(RemoteRegion remote, AcquireResult answer) {
        if (answer instanceof AcquireResult.Leased leased) {
            remote.release(List.of(leased.lease()), Release.ABANDONED);
        }
        return answer instanceof AcquireResult.Found found ? found.value() : null;
    }

    /** Counts the call. */
    private @Nullable Snapshot serve(Object key, @Nullable Entry entry, CallOutcome hit) {
        if (entry == null
                || !entry.isFresh(region.now())
                || (transaction != null && !transaction.accepts(entry.snapshot, entry.dependencies))) {
            region.counts.counter(CallOutcome.MISS).increment();
            region.counts.countMisses(region.misses.explain(region.keys.of(key), region.now()), 1);
            region.addPart(parent, Dependencies.NONE, Lifetime.UNLIMITED);
            return null;
        }
        return hit(entry, hit);
    }

    private Snapshot hit(Entry entry, CallOutcome hit) {
        region.counts.counter(hit).increment();
        region.addPart(parent, Dependencies.NONE, entry.deadlines.limit());
        return entry.snapshot;
    }

    /** Decoding, and whatever the caller does next, must stay off the I/O thread. */
    private void onWorker(Runnable task) {
        region.scheduler.execute(task);
    }
}
