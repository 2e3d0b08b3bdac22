package dev.stampede.core;

import dev.stampede.core.Lookup.State;
import dev.stampede.core.execution.Job;
import dev.stampede.core.execution.Suspension;
import dev.stampede.core.execution.WaitBudget;
import dev.stampede.core.execution.WaitNode;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Stamp;
import dev.stampede.core.monitoring.CallLog;
import dev.stampede.core.monitoring.CallOutcome;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.remote.RemoteEvictions;
import dev.stampede.core.store.CacheKey;
import dev.stampede.core.store.Entry;
import dev.stampede.value.copy.CopyFailedException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One call that is not a plain hit, for one key or many. It goes in rounds until every key has a value. In a round it
 * makes a {@link Decision} for each key, has its {@link FlightLeader} get the keys that are its own to get, and only then
 * waits for other calls' flights, so that two calls never wait for each other.
 */
final class ReadJob implements Job {

    private enum Phase {
        CATCH_UP,
        DECIDE,
        LOAD,
        SETTLE,
        DONE
    }

    private final Region region;
    private final EvictionLog log;
    private final Caller caller;
    private final @Nullable OpenTransactions transaction;
    private final List<@Nullable Object> keys;
    private final @Nullable Object[] values;
    private final List<Lookup> lookups = new ArrayList<>(1);
    private final WaitBudget budget;

    private Phase phase = Phase.CATCH_UP;

    /** The position of the eviction log when the call began, or -1. The call must see every eviction up to there. */
    private long arrival = -1;

    /** This round's loaders. Each is null until a key needs it. */
    private @Nullable FlightLeader loader;

    private @Nullable FlightLeader refresher;

    /** The leaders that the load around this call is on record as waiting for. */
    private final List<WaitNode> awaited = new ArrayList<>(0);

    /** For a refresh, the requests that take the results of the flights that it has joined to the remote tier. */
    private @Nullable CompletableFuture<?> published;

    ReadJob(Region region, Caller caller, List<@Nullable Object> keys) {
        this.region = region;
        this.caller = caller;
        this.keys = keys;
        log = region.log;
        transaction = caller.transaction();
        values = new Object[keys.size()];
        budget = region.newWaitBudget();
        countAsRunningPart(1);
    }

    private void countAsRunningPart(int change) {
        LoadContext parent = caller.parent();
        if (parent != null) {
            parent.parts().countRunning(change);
        }
    }

    @Override
    public @Nullable Suspension advance() {
        Suspension suspension = null;
        while (suspension == null && phase != Phase.DONE) {
            switch (phase) {
                case CATCH_UP -> suspension = catchUp();
                case DECIDE -> decide();
                case LOAD -> suspension = loadAndWait();
                case SETTLE -> suspension = settle();
                case DONE -> throw new IllegalStateException();
            }
        }
        return suspension;
    }

    /** Returns the value of each key, or throws the first failure. */
    @Nullable
    Object[] values() throws Throwable {
        for (Lookup lookup : lookups) {
            if (lookup.state() instanceof State.Failed failed) {
                throw failed.failure();
            }
            values[lookup.position] = lookup.state() instanceof State.Served served ? served.value() : null;
        }
        return values;
    }

    /** Returns the positions of the keys that were served from either tier; none if the call has failed. */
    int[] hits() {
        BitSet hits = new BitSet();
        hits.set(0, hasFailed() ? 0 : values.length);
        for (Lookup lookup : lookups) {
            if (lookup.outcome() != CallOutcome.HIT_LOCAL && lookup.outcome() != CallOutcome.HIT_REDIS) {
                hits.clear(lookup.position);
            }
        }
        return hits.stream().toArray();
    }

    /** Reads the remote eviction log first if that is overdue, because a message may have been lost. */
    private @Nullable Suspension catchUp() {
        phase = Phase.DECIDE;
        RemoteEvictions remote = region.remoteEvictions;
        return remote != null && remote.isOverdue(region.now())
                ? Suspension.forRequest(remote.catchUpForCaller())
                : null;
    }

    private void decide() {
        long now = region.now();
        if (arrival < 0) {
            arrival = log.position();
            takePlainHits(now);
        }
        for (Lookup lookup : lookups) {
            if (lookup.state() == State.Pending.ALONE) {
                loader().addAlone(lookup);
            }
            while (lookup.state() == State.Pending.UNDECIDED) {
                decide(lookup, now);
            }
        }
        if (refresher != null) {
            refresher.startInBackground();
            refresher = null;
        }
        phase = Phase.LOAD;
    }

    /** Serves the keys that need no decision, as most of a batch do, and starts a lookup for each of the others. */
    private void takePlainHits(long now) {
        for (int i = 0; i < values.length; i++) {
            Object key = keys.get(i);
            boolean looks = key != null && !caller.reloads();
            Entry own = key != null && looks ? region.store.own.get(transaction, key, now) : null;
            Entry entry = key != null && looks && own == null ? region.store.get(key) : own;
            boolean plain = entry != null && (own != null || entry.isPlainHit(now));
            boolean refused = entry != null && plain && !(own == null ? caller.accepts(entry) : acceptsCopyOf(own));
            if (key != null && entry != null && plain && !refused && takeCopy(i, key, entry)) {
                continue;
            }
            Lookup lookup = new Lookup(region, caller, region.keys.of(key), i);
            lookups.add(lookup);
            // If the caller's transaction refuses a current value, no tier has anything to give it or to gain.
            if (key == null) {
                lookup.goAlone(caller.whyNoKey());
            } else if (entry != null && refused) {
                lookup.goAloneInTransaction(acceptsCopyOf(entry));
            }
        }
        region.counts.counter(CallOutcome.HIT_LOCAL).add(values.length - lookups.size());
    }

    private boolean acceptsCopyOf(Entry entry) {
        return transaction == null || transaction.acceptsCopyOf(entry.snapshot);
    }

    /** Returns false, and drops the entry, if its value can no longer be copied. */
    private boolean takeCopy(int position, Object key, Entry entry) {
        try {
            values[position] = entry.snapshot.get();
        } catch (CopyFailedException e) {
            region.store.displace(key, entry.order);
            return false;
        }
        region.addPart(caller.parent(), entry.dependencies, entry.deadlines.limit());
        return true;
    }

    /** Acts on one decision. The key stays undecided if another call has changed its entry or flight meanwhile. */
    private void decide(Lookup lookup, long now) {
        Entry entry = lookup.entry();
        Flight flight = region.flights.find(lookup.key);
        boolean mayShare = mayShare(lookup.key);

        switch (Decision.of(stored(entry, now), running(flight, lookup), mayShare, whoRefreshes(entry, mayShare))) {
            case SERVE -> serve(lookup, Objects.requireNonNull(entry), now);
            case JOIN -> lookup.join(Objects.requireNonNull(flight), now);
            case LEAD -> loader().tryToLead(lookup, entry, flight, now);
            case LOAD_WITHOUT_FLIGHT -> loader().addWithoutFlight(lookup, entry, now, whyNotShared(lookup.key));
            case SERVE_AND_REFRESH -> {
                Lookup refreshed = new Lookup(region, caller, lookup.key, lookup.position);
                refresher().tryToLead(refreshed, entry, flight, now);
                serve(lookup, Objects.requireNonNull(entry), now);
            }
        }
    }

    private static Decision.Stored stored(@Nullable Entry entry, long now) {
        if (entry == null || !entry.isServable(now)) {
            return Decision.Stored.NOTHING;
        }
        return entry.needsRefresh(now) ? Decision.Stored.DUE : Decision.Stored.CURRENT;
    }

    private Decision.Running running(@Nullable Flight flight, Lookup lookup) {
        if (flight == null || region.flights.hangs(flight) || isTooOld(flight, lookup)) {
            return Decision.Running.NOTHING;
        }
        // Waiters that hold connections could starve a leader that still needs one.
        boolean joinable = transaction == null
                || (readsOnlyCommitted(transaction, lookup.key)
                        && (flight.leader.holdsConnection || !transaction.holdsConnection()));
        return joinable ? Decision.Running.JOINABLE : Decision.Running.CLOSED;
    }

    /**
     * Returns whether a flight's load may predate an eviction that this call has to see. Its tags and parts are unknown
     * until it ends, so a call goes by those that it has seen so far. After two results that it had to refuse, it only
     * waits for a load that began after the call did.
     */
    private boolean isTooOld(Flight flight, Lookup lookup) {
        Stamp stamp = flight.stamp;
        return stamp != null
                && stamp.local() < arrival
                && (lookup.refusals() > 1 || log.evictedAfter(stamp.local(), lookup.dependencies()));
    }

    /** What a transaction reads is fit for others only if it is committed, and no older than an eviction of the key. */
    private boolean mayShare(CacheKey key) {
        if (region.flights.isKnownUnshareable(key)) {
            return false;
        }
        return transaction == null
                || (readsOnlyCommitted(transaction, key)
                        && !log.evictedAfter(transaction.stampIn(log).local(), key.dependencies()));
    }

    private MissReason whyNotShared(CacheKey key) {
        return region.flights.isKnownUnshareable(key) ? MissReason.NOT_SHAREABLE : MissReason.TRANSACTION;
    }

    private static boolean readsOnlyCommitted(OpenTransactions transaction, CacheKey key) {
        return transaction.sharesReads() && !transaction.hasEvicted(key.dependencies());
    }

    private Decision.Refresher whoRefreshes(@Nullable Entry entry, boolean mayShare) {
        if (entry != null && region.policy().refreshesInBackground() && caller.canDetach()) {
            return Decision.Refresher.WORKER;
        }
        return mayShare || caller.refreshesAlone() ? Decision.Refresher.CALLER : Decision.Refresher.SOMEBODY_ELSE;
    }

    private static void serve(Lookup lookup, Entry entry, long now) {
        // An entry that the last round fetched from Redis still counts as coming from there.
        if (lookup.outcome() != CallOutcome.HIT_REDIS) {
            lookup.countAs(CallOutcome.HIT_LOCAL);
        }
        lookup.serve(entry, now);
    }

    private @Nullable Suspension loadAndWait() {
        Suspension loading = loader == null ? null : loader.advance();
        if (loading != null) {
            return loading;
        }
        loader = null;
        phase = hasFailed() ? Phase.DONE : Phase.SETTLE;
        return phase == Phase.DONE ? null : waitForFlights();
    }

    private @Nullable Suspension waitForFlights() {
        List<CompletableFuture<?>> results = new ArrayList<>(0);
        for (Lookup lookup : lookups) {
            if (lookup.state() instanceof State.Waiting waiting) {
                Flight flight = waiting.flight();
                if (closesCycle(flight)) {
                    lookup.goAlone(MissReason.CYCLE);
                    continue;
                }
                flight.noteRefusals(lookup.refusals());
                results.add(flight.result);
            }
        }
        if (results.isEmpty()) {
            return null;
        }
        // Threads that wait on the flight's own future help to wake each other.
        CompletableFuture<?> all = results.size() == 1
                ? results.get(0)
                : CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new));
        return Suspension.forOthers(all, budget.left());
    }

    /** Notes that the load around this call waits for the flight, unless that flight is itself waiting for the load. */
    private boolean closesCycle(Flight flight) {
        LoadContext parent = caller.parent();
        if (parent == null || flight.result.isDone() || awaited.contains(flight.leader.node)) {
            return false;
        }
        if (!parent.node.startWaitingFor(flight.leader.node)) {
            return true;
        }
        awaited.add(flight.leader.node);
        return false;
    }

    private @Nullable Suspension settle() {
        stopWaiting();
        boolean anotherRound = false;
        for (Lookup lookup : lookups) {
            if (lookup.state() instanceof State.Waiting waiting) {
                settle(lookup, waiting);
            }
            anotherRound |= lookup.state() instanceof State.Pending;
        }
        phase = anotherRound && !hasFailed() ? Phase.CATCH_UP : Phase.DONE;
        return phase == Phase.DONE && caller.reloads() ? announceJoinedLoads() : null;
    }

    /** Has other instances fetch what a refresh took from another call's load, since an ordinary load tells nobody. */
    private @Nullable Suspension announceJoinedLoads() {
        RemoteEvictions remote = region.remoteEvictions;
        if (remote == null || region.remote == null) {
            return null;
        }
        List<Eviction> refreshed = lookups.stream()
                .filter(this::hasJoinedLeasedLoad)
                .map(lookup -> new Eviction(Eviction.Kind.REFRESH, region.counts.name(), lookup.key.digest()))
                .toList();
        if (refreshed.isEmpty()) {
            return null;
        }
        // On a Cluster the announcement could overtake the result, and have the old value fetched again.
        return Suspension.forRequest(
                published == null ? remote.evict(refreshed) : published.thenCompose(stored -> remote.evict(refreshed)));
    }

    /** An entry without a version was loaded without a lease, as in an outage, and is the only copy of its value. */
    private boolean hasJoinedLeasedLoad(Lookup lookup) {
        boolean joined = lookup.outcome() == CallOutcome.JOINED_LOCAL || lookup.outcome() == CallOutcome.JOINED_REDIS;
        Entry entry = region.store.get(lookup.key.local());
        return joined && lookup.state() instanceof State.Served && (entry == null || entry.version != 0);
    }

    private void settle(Lookup lookup, State.Waiting waiting) {
        FlightResult result = waiting.flight().result.getNow(null);
        CompletableFuture<?> sent = waiting.flight().published;
        if (sent != null && caller.reloads()) {
            published = published == null ? sent : CompletableFuture.allOf(published, sent);
        }
        if (result instanceof FlightResult.Loaded loaded && isOutdated(loaded)) {
            lookup.refuse(loaded.dependencies());
        } else if (result instanceof FlightResult.Loaded loaded && isRefusedByTransaction(loaded)) {
            lookup.goAlone(MissReason.TRANSACTION);
        } else if (result instanceof FlightResult.Value value && suits(value, waiting)) {
            lookup.takeCopy(
                    value.snapshot(), value.dependencies(), value.deadlines().limit());
        } else if (result instanceof FlightResult.Failed failed) {
            boolean covered = region.policy().covers(failed.failure());
            lookup.failOrFallBack(failed.failure(), failed.dependencies(), covered);
        } else if (result == FlightResult.None.WAITED_IN_VAIN) {
            lookup.refuse(lookup.dependencies());
        } else if (result == FlightResult.None.UNSHAREABLE) {
            lookup.goAlone(MissReason.NOT_SHAREABLE);
        } else if (result != null) {
            lookup.retry();
        }
        if (result == null || (lookup.state() == State.Pending.UNDECIDED && budget.left() <= 0)) {
            lookup.stopWaiting(budget);
        }
    }

    /** A waiter takes a value or a failure only if its load began after the call did, or if it is still valid. */
    private boolean isOutdated(FlightResult.Loaded result) {
        long stamp = result.stamp().local();
        return stamp < arrival && log.evictedAfter(stamp, result.dependencies());
    }

    /** A failure may be due to the lack of what the caller has just written, just as a value may lack it. */
    private boolean isRefusedByTransaction(FlightResult.Loaded result) {
        if (transaction == null) {
            return false;
        }
        return result instanceof FlightResult.Value value
                ? !transaction.accepts(value.snapshot(), value.dependencies())
                : transaction.hasEvicted(result.dependencies());
    }

    private boolean suits(FlightResult.Value value, State.Waiting waiting) {
        return waiting.joinedAt() - value.deadlines().freshUntil() <= 0 && !(value.found() && caller.reloads());
    }

    private boolean hasFailed() {
        for (Lookup lookup : lookups) {
            if (lookup.state() instanceof State.Failed) {
                return true;
            }
        }
        return false;
    }

    private FlightLeader loader() {
        if (loader == null) {
            loader = new FlightLeader(region, caller, transaction, budget);
        }
        return loader;
    }

    private FlightLeader refresher() {
        if (refresher == null) {
            refresher = new FlightLeader(region, caller, null, region.newWaitBudget());
        }
        return refresher;
    }

    private void stopWaiting() {
        LoadContext parent = caller.parent();
        if (parent != null) {
            awaited.forEach(parent.node::stopWaitingFor);
            awaited.clear();
        }
    }

    @Override
    public long graceWithoutCaller() {
        return loader == null ? 0 : loader.graceWithoutCaller();
    }

    @Override
    public void finish() {
        if (refresher != null) {
            refresher.finish();
        }
        if (loader != null) {
            loader.finish();
        }
        stopWaiting();
        for (Lookup lookup : lookups) {
            region.counts.counter(lookup.outcome()).increment();
            MissReason reason = lookup.reason();
            if (reason != null) {
                region.counts.countMisses(reason, 1);
            }
            region.addPart(caller.parent(), lookup.dependencies(), lookup.limit());
        }
        countAsRunningPart(-1);
        if (budget.hasRunOut()) {
            region.counts.countTimeout();
        }
        if (CallLog.isEnabled()) {
            CallLog line = new CallLog(region.owner().label());
            line.add(values.length - lookups.size(), CallOutcome.HIT_LOCAL, null);
            lookups.forEach(lookup -> line.add(1, lookup.outcome(), lookup.reason()));
            line.write();
        }
    }
}
