package dev.stampede.core;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Stamp;
import dev.stampede.core.remote.RemoteEvictions;
import dev.stampede.core.remote.RemoteRegion;
import dev.stampede.core.remote.RemoteRegion.Loaded;
import dev.stampede.core.remote.RemoteRegion.Origin;
import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.remote.RemoteRegion.StoreResult;
import dev.stampede.core.store.CacheKey;
import dev.stampede.core.store.Deadlines;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.Lifetime;
import dev.stampede.core.store.LoadResult;
import dev.stampede.core.store.OwnResults;
import dev.stampede.core.store.Policy;
import dev.stampede.value.copy.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What follows a successful load. For each key it takes the snapshot and fixes the deadlines. If the result is still
 * valid, it sends it to the remote tier and stores it here. The waiters are released last.
 *
 * @param transaction what the load ran in
 * @param stamp where the load, or its transaction, began
 * @param ownStart where the load itself began, if it is in a transaction
 * @param parts the dependencies of the coalesced calls that the load made
 * @param ofParts the longest that those calls let a result live
 * @param shared false if one of those calls makes the results the caller's alone
 * @param reloads whether the caller asked for the reload, so that other instances should fetch its result
 */
record ResultWriter(
        Region region,
        @Nullable OpenTransactions transaction,
        Stamp stamp,
        OwnResults.@Nullable Start ownStart,
        Dependencies parts,
        Lifetime ofParts,
        boolean shared,
        boolean reloads) {

    private static final CompletableFuture<?> DONE = CompletableFuture.completedFuture(true);

    /** From about this weight on, turning a value into bytes takes much longer than waking a worker. */
    private static final long LARGE_BYTES = 128 << 10;

    /**
     * One key's result, ready to be stored.
     *
     * @param snapshot null if the value cannot be shared
     * @param entry null if the value is not to be stored, in which case it still displaces the key's older one
     */
    private record Prepared(
            Claim claim,
            @Nullable Snapshot snapshot,
            Dependencies dependencies,
            Deadlines deadlines,
            @Nullable Entry entry) {}

    /** Gives each key its result. The future completes when the remote tier has answered. */
    CompletableFuture<?> run(List<Claim> claims, List<LoadResult> results, long loadStart) {
        long loadEnd = region.now();
        List<Prepared> atOnce = new ArrayList<>(claims.size());
        List<Prepared> afterTransaction = new ArrayList<>(0);
        for (int i = 0; i < claims.size(); i++) {
            Claim claim = claims.get(i);
            LoadResult result = results.get(i);
            Dependencies dependencies = dependencies(claim.lookup.key, result);
            Object value = result.value();
            if (!claim.isAlone()) {
                boolean uncommitted = transaction != null && claim.flight == null && !transaction.sharesReads();
                Prepared prepared = prepare(claim, result, dependencies, loadStart, loadEnd);
                (uncommitted ? afterTransaction : atOnce).add(prepared);
                // Without copies everyone gets one object, which may be a compact stand-in for the method's own.
                value = prepared.snapshot == null || region.policy().copy() ? value : prepared.snapshot.get();
                if (claim.flight == null) {
                    remember(prepared);
                }
            } else if (claim.lookup.isRemembered()) {
                remember(prepare(claim, result, dependencies, loadStart, loadEnd));
            }
            claim.lookup.succeed(value, dependencies, limit(result, loadEnd));
        }
        if (transaction != null && !afterTransaction.isEmpty()) {
            defer(transaction, afterTransaction);
        }
        return store(atOnce, true);
    }

    private void remember(Prepared result) {
        if (transaction != null && ownStart != null && result.entry != null) {
            CacheKey key = result.claim.lookup.key;
            region.store.own.put(
                    transaction, ownStart, key, result.entry.snapshot, result.deadlines, result.dependencies);
        }
    }

    private Lifetime limit(LoadResult result, long loadEnd) {
        return ofParts.and(region.policy().limitOf(result, loadEnd));
    }

    private Dependencies dependencies(CacheKey key, LoadResult result) {
        Dependencies tags = region.keys.ofTags(result.tags());
        return key.dependencies().and(region.keys.limit(tags.and(parts), Dependencies.LIMIT));
    }

    private Prepared prepare(Claim claim, LoadResult result, Dependencies dependencies, long loadStart, long loadEnd) {
        CacheKey key = claim.lookup.key;
        boolean forOthers = shared && claim.lookup.mayHandOver(result);
        Snapshot snapshot = forOthers ? region.snapshot(result.value()) : null;
        region.flights.noteShareable(key, snapshot != null || !forOthers);
        Deadlines declared = region.policy().deadlines(result, loadEnd, loadEnd - loadStart, ofParts);
        if (snapshot != null && declared != null) {
            Deadlines deadlines = withinReplicaLag(declared, dependencies);
            long version = claim.lease == null ? 0 : claim.lease.version();
            Entry entry = new Entry(key, snapshot, deadlines, dependencies, stamp, claim.order, version);
            if (!entry.isDead(loadEnd) && region.hasRoomFor(entry)) {
                return new Prepared(claim, snapshot, dependencies, deadlines, entry);
            }
        }
        // A waiter that joined after the replica had caught up must not have this result either.
        Deadlines passed = withinReplicaLag(Deadlines.passedAt(loadEnd), dependencies);
        return new Prepared(claim, snapshot, dependencies, passed.handingOn(limit(result, loadEnd)), null);
    }

    /** A load that began soon after an eviction may have read a replica that did not have the write yet. */
    private Deadlines withinReplicaLag(Deadlines deadlines, Dependencies dependencies) {
        long lag =
                parts.size() == 0 ? Policy.nanos(region.policy().replicaLag()) : region.invalidator.longestReplicaLag();
        OptionalLong evictedAt = lag == 0 ? OptionalLong.empty() : region.log.lastEvictionTime(dependencies);
        return evictedAt.isPresent() && stamp.time() - evictedAt.getAsLong() < lag
                ? deadlines.endingBy(evictedAt.getAsLong() + lag)
                : deadlines;
    }

    /** Stores the results when the transaction has committed. Their leases pass to claims that outlive the call. */
    private void defer(OpenTransactions owner, List<Prepared> results) {
        results.replaceAll(result -> {
            Claim claim = result.claim;
            Claim heir = new Claim(claim.lookup, claim.order, null, claim.accepts, claim.knownVersion);
            heir.lease = claim.takeLease();
            return new Prepared(heir, result.snapshot, result.dependencies, result.deadlines, result.entry);
        });
        owner.whenComplete(results.size(), committed -> {
            var unused = store(results, committed);
        });
    }

    private CompletableFuture<?> store(List<Prepared> results, boolean committed) {
        List<Prepared> valid = new ArrayList<>(results.size());
        List<Claim> outdated = new ArrayList<>(0);
        for (Prepared result : results) {
            if (committed && isValid(result.dependencies)) {
                valid.add(result);
            } else {
                outdated.add(result.claim);
            }
        }
        Claim.release(region, outdated, Release.ABANDONED);
        CompletableFuture<?> published = region.remote == null ? DONE : publish(region.remote, valid);
        for (Prepared result : valid) {
            if (result.claim.flight != null) {
                result.claim.flight.published = published;
            }
            Object key = result.claim.lookup.key.local();
            if (result.entry == null) {
                region.store.displace(key, result.claim.order);
            } else {
                region.store.put(key, result.entry);
            }
        }
        results.forEach(result -> result.claim.endFlight(region.flights, forWaiters(result)));
        return published;
    }

    /** The transaction's own evictions may still be on their way to the log. */
    private boolean isValid(Dependencies dependencies) {
        return !region.log.evictedAfter(stamp.local(), dependencies)
                && (transaction == null || !transaction.hasEvicted(dependencies));
    }

    private FlightResult forWaiters(Prepared result) {
        return result.snapshot == null
                ? FlightResult.None.UNSHAREABLE
                : new FlightResult.Value(result.snapshot, result.dependencies, stamp, result.deadlines, false);
    }

    private CompletableFuture<?> publish(RemoteRegion remote, List<Prepared> results) {
        List<Claim> leased = new ArrayList<>(results.size());
        List<Loaded> loads = new ArrayList<>(results.size());
        for (Prepared result : results) {
            if (result.claim.lease != null) {
                leased.add(result.claim);
                Snapshot value = result.entry == null ? Snapshot.sharing(null) : result.entry.snapshot;
                loads.add(new Loaded(result.claim.lease, value, origin(result), result.deadlines));
            }
        }
        if (loads.isEmpty()) {
            return DONE;
        }
        CompletableFuture<List<StoreResult>> reply = complete(remote, loads);
        leased.forEach(Claim::takeLease);
        return reply.thenCompose(stored -> onPublished(leased, stored));
    }

    /**
     * A worker turns a large value into bytes, unless its caller waits for the reply anyway. It counts as a background
     * refresh, so few run at once and a shutdown waits for it. Without a copy the caller could change the value first.
     */
    private CompletableFuture<List<StoreResult>> complete(RemoteRegion remote, List<Loaded> loads) {
        Loaded first = loads.get(0);
        boolean onWorker = first.value().weight() > LARGE_BYTES
                && loads.size() == 1
                && !reloads
                && region.policy().copy();
        if (!onWorker || !region.refreshes.tryStart()) {
            return remote.complete(loads);
        }
        return CompletableFuture.completedFuture(loads)
                .thenComposeAsync(remote::complete, region.scheduler::execute)
                .whenComplete((stored, failure) -> {
                    region.refreshes.end();
                    if (failure != null) {
                        remote.release(List.of(first.lease()), Release.ABANDONED);
                    }
                });
    }

    /** The lease covers evictions of the key since it was given, but a transaction may have begun before that. */
    private Origin origin(Prepared result) {
        boolean leaseSuffices =
                (transaction == null || transaction.transactions().isEmpty())
                        && result.dependencies.size()
                                == result.claim.lookup.key.dependencies().size();
        return new Origin(stamp.remote(), leaseSuffices ? Dependencies.NONE : result.dependencies);
    }

    private CompletableFuture<?> onPublished(List<Claim> claims, List<StoreResult> stored) {
        RemoteEvictions evictions = Objects.requireNonNull(region.remoteEvictions);
        if (stored.contains(StoreResult.VOIDED)) {
            // Only the log tells an eviction whose message was lost from a key that was dropped for lack of memory.
            evictions.catchUpInBackground();
        }
        if (!reloads) {
            return DONE;
        }
        List<Eviction> refreshed = new ArrayList<>();
        for (int i = 0; i < claims.size(); i++) {
            if (stored.get(i) == StoreResult.PUBLISHED) {
                String digest = claims.get(i).lookup.key.digest();
                refreshed.add(new Eviction(Eviction.Kind.REFRESH, region.counts.name(), digest));
            }
        }
        return evictions.evict(refreshed);
    }
}
