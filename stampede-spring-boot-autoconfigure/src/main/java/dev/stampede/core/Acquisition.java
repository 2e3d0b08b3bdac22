package dev.stampede.core;

import dev.stampede.core.execution.Suspension;
import dev.stampede.core.execution.WaitBudget;
import dev.stampede.core.execution.WaitNode;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Asks the remote tier for the value or the lease of each of a {@link FlightLeader}'s keys, and asks again for those
 * that another instance is loading. A key leaves it with a value, or with leave to load.
 */
final class Acquisition {

    private static final long FIRST_POLL = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long LONGEST_POLL = TimeUnit.MILLISECONDS.toNanos(250);

    /** A call waits for this many loads at most. The last is its own leader's, which no eviction can take from it. */
    private static final int MOST_LOADS = 3;

    private final Region region;
    private final RemoteRegion remote;
    private final RemoteEvictions evictions;
    private final WaitNode leader;
    private final WaitBudget budget;

    /** The claims that the remote tier has yet to settle. */
    private List<Claim> asking = new ArrayList<>(1);

    /** The last request, and the stamp from just before it was sent. */
    private CompletableFuture<List<AcquireResult>> reply = new CompletableFuture<>();

    private Stamp stamp = Stamp.UNKNOWN;

    /** How long the call had waited when it sent the last request. */
    private long askedAfter;

    private long poll = FIRST_POLL;
    private boolean hasMetHolder;
    private boolean hasWaited;

    Acquisition(Region region, RemoteRegion remote, WaitNode leader, WaitBudget budget) {
        this.region = region;
        this.remote = remote;
        this.evictions = Objects.requireNonNull(region.remoteEvictions);
        this.leader = leader;
        this.budget = budget;
    }

    void add(Claim claim) {
        asking.add(claim);
    }

    /** Returns whether any key has yet to be settled. */
    boolean isOpen() {
        return !asking.isEmpty();
    }

    /** Sends a request for the keys that have yet to be settled. */
    Suspension ask() {
        askedAfter = budget.spent();
        List<Ask> asks = new ArrayList<>(asking.size());
        for (Claim claim : asking) {
            CacheKey key = claim.lookup.key;
            boolean exclusive = mayWaitForAnotherInstance(claim);
            asks.add(new Ask(
                    key.digest(), key.variant(), claim.knownVersion, lastEviction(key), claim.accepts, exclusive));
            // The alarm is set first, or the lease could end between the answer "busy" and the start of the wait.
            claim.alarm = evictions.alarms().set(key.id());
        }
        stamp = region.log.stamp();
        reply = remote.acquire(asks).thenCompose(evictions.validator()::awaitHistory);
        if (hasMetHolder) {
            reply = reply.thenCompose(this::catchUpBeforeTakeover);
        }
        return Suspension.forRequest(reply);
    }

    /** The awaited load may have ended with an eviction whose message was lost, which would cost this load too. */
    private CompletableFuture<List<AcquireResult>> catchUpBeforeTakeover(List<AcquireResult> answers) {
        return answers.stream().anyMatch(AcquireResult.Leased.class::isInstance)
                ? evictions.catchUpForLeader().thenApply(inTime -> answers)
                : CompletableFuture.completedFuture(answers);
    }

    /** Returns the position of the remote log at which the key's last entry here was last evicted, or 0. */
    private long lastEviction(CacheKey key) {
        Entry entry = region.store.getEvenIfEvicted(key.local());
        return entry == null ? 0 : region.log.lastRemoteEviction(entry.dependencies, 0);
    }

    private static boolean mayWaitForAnotherInstance(Claim claim) {
        return claim.flight != null && claim.awaitedLoads + claim.flight.refusals() < MOST_LOADS;
    }

    /** Acts on the reply, and adds the keys that may load to {@code loading}. Returns whether to ask again at once. */
    boolean readReply(Caller caller, List<Claim> loading) {
        List<Claim> asked = asking;
        List<AcquireResult> answers = reply.join();
        // All leases are on record before anything can throw, so that the leader frees them.
        for (int i = 0; i < asked.size(); i++) {
            asked.get(i).lease = answers.get(i) instanceof AcquireResult.Leased leased ? leased.lease() : null;
        }
        asking = new ArrayList<>(0);
        boolean askAgainNow = false;
        for (int i = 0; i < asked.size(); i++) {
            Claim claim = asked.get(i);
            AcquireResult answer = answers.get(i);
            Entry entry = keep(claim, answer.value());
            if (entry != null && claim.accepts.takes(entry.deadlines, region.now()) && caller.accepts(entry)) {
                Claim.release(region, List.of(claim), Release.ABANDONED);
                take(claim, entry);
            } else if (answer instanceof AcquireResult.Found && ++claim.uselessValues <= MOST_LOADS) {
                asking.add(claim);
                askAgainNow = true;
            } else if (caller.transaction() != null && hasWaitedInVain(claim, answer)) {
                // A transaction's own load may be too old for its waiters, so they hear of every load that is over.
                claim.lookup.refuse(claim.lookup.dependencies());
                Claim.release(region, List.of(claim), Release.ABANDONED);
                claim.endFlight(region.flights, FlightResult.None.WAITED_IN_VAIN);
            } else if (answer instanceof AcquireResult.Busy busy) {
                waitFor(claim, busy);
                askAgainNow |= !mayWaitForAnotherInstance(claim);
            } else {
                loading.add(claim);
            }
        }
        return askAgainNow;
    }

    /** Stores a value of the remote tier here. Returns null if there is none, or it is evicted or cannot be read. */
    private @Nullable Entry keep(Claim claim, @Nullable Stored stored) {
        if (stored == null) {
            return null;
        }
        claim.knownVersion = stored.version();
        return region.keep(claim.lookup.key, stored, stamp, claim.order);
    }

    /** Ends a key's flight with a value of the remote tier. */
    private void take(Claim claim, Entry entry) {
        Lookup lookup = claim.lookup;
        boolean found = claim.awaitedHolder.isEmpty();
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

    /** Returns whether the load that a key waited for is over, given an answer that has no value. */
    private boolean hasWaitedInVain(Claim claim, AcquireResult answer) {
        return hasWaited
                && !(answer instanceof AcquireResult.Busy busy && busy.holder().equals(claim.awaitedHolder));
    }

    /**
     * No instance can see a cycle of waits between instances, so a leader that others need gives each holder one lease.
     * The lease of a holder that was already dead has usually passed on by then, and the successor gets as long.
     */
    private void waitFor(Claim claim, AcquireResult.Busy busy) {
        hasMetHolder = true;
        if (!busy.holder().equals(claim.awaitedHolder)) {
            // A dead holder and its successor count as one load, or a kill would bring all waiters to the database.
            if (claim.awaitedHolder.isEmpty() || !busy.afterLapse()) {
                claim.awaitedLoads++;
            }
            claim.awaitedHolder = busy.holder();
            claim.awaitedSince = budget.spent();
        } else if (askedAfter - claim.awaitedSince >= remote.leaseTime().toNanos() && leader.blocksOthers()) {
            claim.awaitedLoads = MOST_LOADS;
        }
        claim.accepts = Accepts.FRESH;
        claim.lookup.countAs(CallOutcome.JOINED_REDIS);
        asking.add(claim);
    }

    /** Waits until it is worth asking again. Returns null, and gives the keys up, if the call may wait no longer. */
    @Nullable
    Suspension awaitOtherInstances() {
        long left = budget.left();
        if (left <= 0) {
            asking.forEach(claim -> claim.lookup.stopWaiting(budget));
            return null;
        }
        long nap = Math.min(poll, left);
        poll = Math.min(2 * poll, LONGEST_POLL);
        hasWaited = true;
        return Suspension.forOthers(
                CompletableFuture.anyOf(
                        asking.stream().map(claim -> claim.alarm).toArray(CompletableFuture<?>[]::new)),
                nap);
    }

    /** Takes back the alarms of the keys. */
    void end(List<Claim> claims) {
        claims.forEach(claim -> evictions.alarms().wake(claim.lookup.key.id()));
    }
}
