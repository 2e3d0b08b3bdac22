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
import dev.stampede.core.store.LoadResult;
import dev.stampede.core.store.OwnResults;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gets the keys that one round of a call has to get itself. It <em>acquires</em>: it asks the remote tier for each value
 * or its lease. It <em>invokes</em> the method once for the keys that it may load, and <em>commits</em> the results. It
 * then asks again for the keys that another instance is loading, until none is left.
 */
final class FlightLeader implements Job {

    private static final long FIRST_POLL = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long LONGEST_POLL = TimeUnit.MILLISECONDS.toNanos(250);

    /** A call waits for this many loads at most. The last is its own leader's, which no eviction can take from it. */
    private static final int MOST_LOADS = 3;

    /** A load that nobody has been waiting for is cancelled after this many timeouts. */
    private static final int GRACE_IN_TIMEOUTS = 10;

    /** However large a batch is, each of its results follows this many dependencies of its parts one by one. */
    private static final int FEWEST_PARTS = 64;

    private static final CompletableFuture<List<AcquireResult>> NO_REPLY = CompletableFuture.completedFuture(List.of());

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

    /** The claims that the remote tier has yet to settle, and those that the next load is for. */
    private List<Claim> asking = new ArrayList<>(0);

    private final List<Claim> loading = new ArrayList<>(1);

    /** The request or load that is under way: its future, and the stamp from just before it began. */
    private CompletableFuture<List<AcquireResult>> reply = NO_REPLY;

    private CompletableFuture<?> load = reply;
    private Stamp stamp = Stamp.UNKNOWN;
    private OwnResults.@Nullable Start ownStart;
    private long loadStart;
    private boolean endedAtOnce;

    /** The evicted flights that it is waiting for. */
    private List<Flight> earlier = List.of();

    private final List<CompletableFuture<?>> alarms = new ArrayList<>(0);
    private long poll = FIRST_POLL;
    private boolean hasWaited;
    private @Nullable CompletableFuture<Void> permit;
    private @Nullable LoadContext parent;

    FlightLeader(Region region, Caller caller, @Nullable OpenTransactions transaction, WaitBudget budget) {
        this.region = region;
        this.caller = caller;
        this.transaction = transaction;
        this.budget = budget;
        context = new LoadContext(region.log, transaction, region.scheduler.nanoTime());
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

    /** Adds a key that nobody else waits for. Its result is still stored, once its transaction has committed. */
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
            (region.remote == null || claim.isAlone() ? loading : asking).add(claim);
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
                    long nanos = Math.min(budget.left(), region.flights.untilItHangs(ahead.get(0)));
                    return Suspension.forOthers(anyEnd, nanos);
                }
            }
        }
        stopWaitingForEarlierLoads();
        phase = asking.isEmpty() ? Phase.AWAIT_PERMIT : Phase.ACQUIRE;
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

    private Suspension acquire() {
        RemoteRegion remote = Objects.requireNonNull(region.remote);
        boolean waitedEnough = budget.spent() >= remote.leaseTime().toNanos() && context.node.blocksOthers();
        List<Ask> asks = new ArrayList<>(asking.size());
        alarms.clear();
        for (Claim claim : asking) {
            CacheKey key = claim.lookup.key;
            boolean exclusive = !waitedEnough && mayWaitForAnotherInstance(claim);
            asks.add(new Ask(
                    key.digest(),
                    key.variant(),
                    claim.knownVersion,
                    region.lastRemoteEviction(key),
                    claim.accepts,
                    exclusive));
            // The alarm is set first, or the lease could end between the answer "busy" and the start of the wait.
            alarms.add(remoteEvictions().alarms().set(key.id()));
        }
        stamp = region.log.stamp();
        reply = remote.acquire(asks).thenCompose(remoteEvictions().validator()::awaitHistory);
        phase = Phase.READ_REPLY;
        return Suspension.forRequest(reply);
    }

    private static boolean mayWaitForAnotherInstance(Claim claim) {
        return claim.flight != null && claim.awaitedLoads + claim.flight.refusals() < MOST_LOADS;
    }

    private void readReply() {
        List<Claim> asked = asking;
        List<AcquireResult> answers = reply.join();
        // All leases are on record before anything can throw, so that finish() frees them.
        for (int i = 0; i < asked.size(); i++) {
            asked.get(i).lease = answers.get(i) instanceof AcquireResult.Leased leased ? leased.lease() : null;
        }
        asking = new ArrayList<>(0);
        List<CompletableFuture<?>> set = List.copyOf(alarms);
        alarms.clear();
        boolean askAgainNow = false;
        for (int i = 0; i < asked.size(); i++) {
            Claim claim = asked.get(i);
            AcquireResult answer = answers.get(i);
            Entry entry = keep(claim, answer.value());
            boolean found = answer instanceof AcquireResult.Found;
            if (entry != null && claim.accepts.takes(entry.deadlines, region.now()) && caller.accepts(entry)) {
                release(List.of(claim), Release.ABANDONED);
                take(claim, entry);
            } else if (found && ++claim.uselessValues <= MOST_LOADS) {
                asking.add(claim);
                askAgainNow = true;
            } else if (transaction != null && hasWaitedInVain(claim, answer)) {
                // A transaction's own load may be too old for its waiters, so they hear of every load that is over.
                claim.lookup.refuse(claim.lookup.dependencies());
                release(List.of(claim), Release.ABANDONED);
                claim.endFlight(region.flights, FlightResult.None.WAITED_IN_VAIN);
            } else if (answer instanceof AcquireResult.Busy busy) {
                waitFor(claim, busy);
                alarms.add(set.get(i));
                askAgainNow |= !mayWaitForAnotherInstance(claim);
            } else {
                loading.add(claim);
            }
        }
        phase = askAgainNow ? Phase.ACQUIRE : Phase.AWAIT_PERMIT;
    }

    /** Returns whether the load that a key waited for is over, given an answer that has no value. */
    private boolean hasWaitedInVain(Claim claim, AcquireResult answer) {
        return hasWaited
                && !(answer instanceof AcquireResult.Busy busy && busy.holder().equals(claim.awaitedHolder));
    }

    /** Ends a key's flight with a value of the remote tier. */
    private void take(Claim claim, Entry entry) {
        Lookup lookup = claim.lookup;
        boolean found = claim.awaitedLoads == 0;
        lookup.countAs(found ? CallOutcome.HIT_REDIS : CallOutcome.JOINED_REDIS);
        FlightResult result = FlightResult.None.RETRY;
        if (!entry.isFresh(region.now())) {
            // The next round serves it as a stale value, and starts its refresh.
            lookup.retry();
        } else if (lookup.takeCopy(entry)) {
            result = new FlightResult.Value(entry.snapshot, entry.dependencies, stamp, entry.deadlines, found);
        }
        claim.endFlight(region.flights, result);
    }

    private void waitFor(Claim claim, AcquireResult.Busy busy) {
        if (!busy.holder().equals(claim.awaitedHolder)) {
            claim.awaitedHolder = busy.holder();
            claim.awaitedLoads++;
        }
        claim.accepts = Accepts.FRESH;
        claim.lookup.countAs(CallOutcome.JOINED_REDIS);
        asking.add(claim);
    }

    /** Stores a value of the remote tier here. Returns null if there is none, or it is evicted or cannot be read. */
    private @Nullable Entry keep(Claim claim, @Nullable Stored stored) {
        if (stored == null) {
            return null;
        }
        claim.knownVersion = stored.version();
        return region.keep(claim.lookup.key, stored, stamp, claim.order);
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
            if (load.isCompletedExceptionally()) {
                throw load.handle((value, failure) -> failure).join();
            }
            results = caller.results(positions(), load.join());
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
        release(loading, Release.FAILED);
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
        boolean waits = !asking.isEmpty()
                && loading.stream().noneMatch(claim -> claim.lookup.state() instanceof Lookup.State.Failed);
        loading.clear();
        if (waits) {
            long left = budget.left();
            if (left > 0) {
                long nap = Math.min(poll, left);
                poll = Math.min(2 * poll, LONGEST_POLL);
                hasWaited = true;
                phase = Phase.ACQUIRE;
                return Suspension.forOthers(CompletableFuture.anyOf(alarms.toArray(CompletableFuture<?>[]::new)), nap);
            }
            asking.forEach(claim -> claim.lookup.stopWaiting(budget));
        }
        finish();
        return null;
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
        if (region.remote != null) {
            claims.forEach(claim -> remoteEvictions().alarms().wake(claim.lookup.key.id()));
        }
        if (parent != null) {
            parent.node.stopWaitingFor(context.node);
        }
        context.end();
    }

    /** Frees the leases and ends the flights without a result, so that a waiter takes over. */
    private void abandon(List<Claim> ending) {
        release(ending, Release.ABANDONED);
        ending.forEach(claim -> claim.endFlight(region.flights, FlightResult.None.RETRY));
    }

    private void release(List<Claim> ending, Release reason) {
        if (region.remote == null) {
            return;
        }
        List<RemoteRegion.Lease> leases = new ArrayList<>(0);
        for (Claim claim : ending) {
            if (claim.lease != null) {
                leases.add(claim.takeLease());
            }
        }
        if (!leases.isEmpty()) {
            region.remote.release(leases, reason);
        }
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

    private RemoteEvictions remoteEvictions() {
        return Objects.requireNonNull(region.remoteEvictions);
    }
}
