package dev.stampede.core;

import dev.stampede.core.execution.Job;
import dev.stampede.core.execution.Permits;
import dev.stampede.core.execution.Suspension;
import dev.stampede.core.execution.WaitBudget;
import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Stamp;
import dev.stampede.core.monitoring.CallOutcome;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.remote.RemoteRegion.Accepts;
import dev.stampede.core.remote.RemoteRegion.Release;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.Lifetime;
import dev.stampede.core.store.LoadResult;
import dev.stampede.core.store.OwnResults;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Gets the keys that one round of a call has to get itself. Its {@link Acquisition} asks the remote tier for each value
 * or its lease. The leader <em>invokes</em> the method once for the keys that it may load, and <em>commits</em> the
 * results. That repeats for the keys that another instance is loading, until none is left.
 */
final class FlightLeader implements Job {

    /** A load that nobody has been waiting for is cancelled after this many timeouts. */
    private static final int GRACE_IN_TIMEOUTS = 10;

    /** However large a batch is, each of its results follows this many dependencies of its parts one by one. */
    private static final int FEWEST_PARTS = 64;

    private static final CompletableFuture<?> NO_LOAD = CompletableFuture.completedFuture(null);

    private enum Phase {
        START,
        AWAIT_EARLIER_LOADS,
        ACQUIRE,
        READ_REPLY,
        AWAIT_PERMIT,
        INVOKE,
        COMMIT,
        AWAIT_OTHER_INSTANCES,
        DONE
    }

    private final Region region;
    private final @Nullable OpenTransactions transaction;
    private final WaitBudget budget;
    private final LoadContext context;

    /** A background refresh replaces this with a caller that outlives the call. */
    private Caller caller;

    private Phase phase = Phase.START;
    private final List<Claim> claims = new ArrayList<>(1);

    /** Null if the region has no remote tier. */
    private final @Nullable Acquisition acquisition;

    /** The claims that the next load is for. */
    private final List<Claim> loading = new ArrayList<>(1);

    /** The load that is under way: its future, and the stamp from just before it began. */
    private CompletableFuture<?> load = NO_LOAD;

    private Stamp stamp = Stamp.UNKNOWN;
    private OwnResults.@Nullable Start ownStart;
    private long loadStart;
    private boolean endedAtOnce;

    /** The evicted flights that it is waiting for. */
    private List<Flight> earlier = List.of();

    private @Nullable CompletableFuture<Void> permit;
    private @Nullable LoadContext parent;

    FlightLeader(Region region, Caller caller, @Nullable OpenTransactions transaction, WaitBudget budget) {
        this.region = region;
        this.caller = caller;
        this.transaction = transaction;
        this.budget = budget;
        context = new LoadContext(region.log, transaction, region.scheduler.nanoTime());
        acquisition = region.remote == null ? null : new Acquisition(region, region.remote, context.node, budget);
    }

    /** Starts a flight in place of the one that the call saw, unless another call has changed the key since. */
    void tryToLead(Lookup lookup, @Nullable Entry seen, @Nullable Flight replaced, long now) {
        Flight flight = new Flight(lookup.key, context, transaction == null ? null : transaction.stampIn(region.log));
        flight.noteRefusals(lookup.refusals());
        if (!region.flights.start(flight, replaced)) {
            return;
        }
        // This is the second look: another flight may have stored, or failed and backed off, since the first.
        if (lookup.entry() != seen || (seen != null && seen.isServable(now) && !seen.needsRefresh(now))) {
            region.flights.end(flight, FlightResult.None.RETRY);
        } else {
            add(lookup, flight, seen, now, region.misses.explain(lookup.key, now));
        }
    }

    /** Adds a key that nobody else waits for. Its result is still stored, once it is sure to be committed. */
    void addWithoutFlight(Lookup lookup, @Nullable Entry seen, long now, MissReason why) {
        add(lookup, null, seen, now, why);
    }

    /** Adds a key whose result is for the caller alone. */
    void addAlone(Lookup lookup) {
        claims.add(new Claim(lookup, 0, null, Accepts.NOTHING, 0));
    }

    private void add(Lookup lookup, @Nullable Flight flight, @Nullable Entry seen, long now, MissReason why) {
        boolean needsFresh = lookup.isRetried() || (seen != null && seen.isServable(now));
        Accepts accepts = caller.reloads() ? Accepts.NOTHING : needsFresh ? Accepts.FRESH : Accepts.STALE;
        claims.add(new Claim(lookup, region.nextOrder(), flight, accepts, seen == null ? 0 : seen.version));
        lookup.startLoading(why);
    }

    /** Hands the keys to a worker. If none is free their flights just end, and a later call tries again. */
    void startInBackground() {
        if (claims.isEmpty() || !region.refreshes.tryStart()) {
            finish();
            return;
        }
        region.startInBackground(caller, this::runFor, () -> {
            finish();
            region.refreshes.end();
        });
    }

    private Job runFor(Caller detached) {
        caller = detached;
        return this;
    }

    @Override
    public @Nullable Suspension advance() {
        Suspension suspension = null;
        while (suspension == null && phase != Phase.DONE) {
            switch (phase) {
                case START -> start();
                case AWAIT_EARLIER_LOADS -> suspension = awaitEarlierLoads();
                case ACQUIRE -> suspension = acquire();
                case READ_REPLY -> readReply();
                case AWAIT_PERMIT -> suspension = awaitPermit();
                case INVOKE -> suspension = invoke();
                case COMMIT -> suspension = commit();
                case AWAIT_OTHER_INSTANCES -> suspension = awaitOtherInstances();
                case DONE -> throw new IllegalStateException();
            }
        }
        return suspension;
    }

    private void start() {
        parent = caller.parent();
        if (parent != null) {
            parent.node.startWaitingFor(context.node);
        }
        for (Claim claim : claims) {
            if (acquisition == null || claim.isAlone()) {
                loading.add(claim);
            } else {
                acquisition.add(claim);
            }
        }
        phase = Phase.AWAIT_EARLIER_LOADS;
    }

    /**
     * Holds a load back while too many evicted ones of its key are still running. Its flight has no stamp yet, so later
     * calls join it however often the key is evicted meanwhile. A transaction's flight has one, and would gain nothing.
     */
    private @Nullable Suspension awaitEarlierLoads() {
        if (transaction == null && !context.node.blocksConnection()) {
            for (Claim claim : claims) {
                List<Flight> ahead = claim.flight == null ? List.of() : region.flights.ahead(claim.flight);
                if (!ahead.isEmpty() && budget.left() > 0 && startWaitingFor(ahead)) {
                    CompletableFuture<?> anyEnd = CompletableFuture.anyOf(
                            ahead.stream().map(flight -> flight.result).toArray(CompletableFuture<?>[]::new));
                    claims.forEach(held -> held.awaitedLoads = 1);
                    long nanos = Math.min(budget.left(), region.flights.untilItHangs(ahead.get(0)));
                    return Suspension.forOthers(anyEnd, nanos);
                }
            }
        }
        stopWaitingForEarlierLoads();
        phase = Phase.ACQUIRE;
        return null;
    }

    /** Returns false if one of the flights is itself waiting for this load. */
    private boolean startWaitingFor(List<Flight> ahead) {
        stopWaitingForEarlierLoads();
        earlier = ahead;
        return ahead.stream().allMatch(flight -> context.node.startWaitingFor(flight.leader.node));
    }

    private void stopWaitingForEarlierLoads() {
        for (Flight flight : earlier) {
            context.node.stopWaitingFor(flight.leader.node);
        }
        earlier = List.of();
    }

    private @Nullable Suspension acquire() {
        if (acquisition == null || !acquisition.isOpen()) {
            phase = Phase.AWAIT_PERMIT;
            return null;
        }
        phase = Phase.READ_REPLY;
        return acquisition.ask();
    }

    private void readReply() {
        boolean askAgainNow = Objects.requireNonNull(acquisition).readReply(caller, loading);
        phase = askAgainNow ? Phase.ACQUIRE : Phase.AWAIT_PERMIT;
    }

    private @Nullable Suspension awaitPermit() {
        Permits permits = region.permits;
        phase = loading.isEmpty() ? Phase.AWAIT_OTHER_INSTANCES : Phase.INVOKE;
        if (loading.isEmpty() || permits == null || context.node.blocksConnection()) {
            return null;
        }
        permit = permits.take(context.node);
        return Suspension.forOthers(permit, budget.left());
    }

    private @Nullable Suspension invoke() {
        if (permit != null && !permit.isDone()) {
            givePermitBack();
            loading.forEach(claim -> claim.lookup.timeOut(budget));
            abandon(loading);
            phase = Phase.AWAIT_OTHER_INSTANCES;
            return null;
        }
        ownStart = transaction == null ? null : region.store.own.start(transaction);
        stamp = transaction == null ? region.log.stamp() : transaction.stampIn(region.log);
        for (Claim claim : loading) {
            claim.lookup.countAs(claim.flight == null ? CallOutcome.BYPASS : CallOutcome.MISS);
            if (claim.flight != null) {
                claim.flight.stamp = stamp;
            }
        }
        int[] positions = positions();
        loadStart = region.now();
        context.startedAt = region.scheduler.nanoTime();
        load = context.run(() -> region.counts.observer().load(() -> caller.load(positions)));
        endedAtOnce = load.isDone();
        phase = Phase.COMMIT;
        return Suspension.forLoad(load);
    }

    private @Nullable Suspension commit() {
        givePermitBack();
        budget.refundSince(context.startedAt);
        phase = Phase.AWAIT_OTHER_INSTANCES;
        Parts.Inherited inherited = context.inherited();
        Dependencies parts = followed(inherited.dependencies());
        boolean shared = mayReachOthers(inherited.traits());
        List<LoadResult> results;
        try {
            results = caller.resultsOf(load, positions());
        } catch (Throwable failure) {
            fail(failure, parts.and(region.keys.ofTags(null)), shared);
            return null;
        }
        Lifetime lifetime = region.policy().followNested() ? inherited.lifetime() : Lifetime.UNLIMITED;
        ResultWriter commit =
                new ResultWriter(region, transaction, stamp, ownStart, parts, lifetime, shared, caller.reloads());
        CompletableFuture<?> published = commit.run(loading, results, loadStart);
        // A refresh promises that other instances can see its result. A loop of batches must not outrun the connection.
        return caller.reloads() || loading.size() > 1 ? Suspension.forRequest(published) : null;
    }

    /** Returns what each result depends on through the load's own coalesced calls. A batch's results share one limit. */
    private Dependencies followed(Dependencies ofParts) {
        return region.policy().followNested()
                ? region.keys.limit(ofParts, Math.max(FEWEST_PARTS, Dependencies.LIMIT / loading.size()))
                : Dependencies.NONE;
    }

    /** What is built from one user's or tenant's parts, even a failure, needs a key that is theirs alone. */
    private boolean mayReachOthers(Map<Trait, String> traits) {
        if (traits.isEmpty()) {
            return true;
        }
        traits.keySet().forEach(region::addTrait);
        return caller.keysCover(traits);
    }

    private void fail(Throwable failure, Dependencies parts, boolean shared) {
        FailureKind kind = FailureKind.of(failure, endedAtOnce);
        if (kind == FailureKind.INTERRUPT) {
            loading.forEach(claim ->
                    claim.lookup.fail(failure, claim.lookup.key.dependencies().and(parts)));
            abandon(loading);
            return;
        }
        region.verifier.standBack(region.now());
        boolean covered = region.policy().covers(failure);
        // A cancellation or a transaction's timeout may be the leader's own, or come to anybody. One takeover finds
        // out.
        boolean mayBeLeadersOwn = kind == FailureKind.CANCELLATION || caller.mayHaveCaused(failure);
        boolean takeOver = mayBeLeadersOwn && !loading.get(0).lookup.isRetried();
        Claim.release(region, loading, Release.FAILED);
        long now = region.now();
        for (Claim claim : loading) {
            Entry old = claim.isAlone() ? null : region.store.get(claim.lookup.key.local());
            if (old != null && !old.isDead(now) && old.needsRefresh(now)) {
                old.backOff(now, covered);
                region.warnings().refreshFailed(failure);
            }
            Dependencies dependencies = claim.lookup.key.dependencies().and(parts);
            claim.lookup.failOrFallBack(failure, dependencies, covered);
            FlightResult result =
                    takeOver ? FlightResult.None.RETRY : new FlightResult.Failed(failure, dependencies, stamp);
            claim.endFlight(region.flights, shared ? result : FlightResult.None.UNSHAREABLE);
        }
    }

    private @Nullable Suspension awaitOtherInstances() {
        Suspension wait =
                acquisition != null && acquisition.isOpen() && !hasFailed() ? acquisition.awaitOtherInstances() : null;
        loading.clear();
        if (wait == null) {
            finish();
        } else {
            phase = Phase.ACQUIRE;
        }
        return wait;
    }

    private boolean hasFailed() {
        return loading.stream().anyMatch(claim -> claim.lookup.state() instanceof Lookup.State.Failed);
    }

    /** A load cannot outlive its caller's transaction. Its waiters then take over. */
    @Override
    public long graceWithoutCaller() {
        boolean needed = transaction == null && loading.stream().anyMatch(claim -> claim.flight != null);
        return needed ? GRACE_IN_TIMEOUTS * Math.min(region.timeout, Long.MAX_VALUE / GRACE_IN_TIMEOUTS) : 0;
    }

    /** Ends every flight that is still open, so that a waiter takes over. It may be called again. */
    @Override
    public void finish() {
        if (phase == Phase.DONE) {
            return;
        }
        phase = Phase.DONE;
        stopWaitingForEarlierLoads();
        givePermitBack();
        abandon(claims);
        if (acquisition != null) {
            acquisition.end(claims);
        }
        if (parent != null) {
            parent.node.stopWaitingFor(context.node);
        }
        context.end();
    }

    /** Frees the leases and ends the flights without a result, so that a waiter takes over. */
    private void abandon(List<Claim> ending) {
        Claim.release(region, ending, Release.ABANDONED);
        ending.forEach(claim -> claim.endFlight(region.flights, FlightResult.None.RETRY));
    }

    private void givePermitBack() {
        if (permit != null && region.permits != null) {
            region.permits.giveBack(context.node);
            permit = null;
        }
    }

    private int[] positions() {
        int[] positions = new int[loading.size()];
        Arrays.setAll(positions, i -> loading.get(i).lookup.position);
        return positions;
    }
}
