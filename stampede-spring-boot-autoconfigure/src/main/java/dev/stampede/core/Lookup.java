package dev.stampede.core;

import dev.stampede.core.execution.WaitBudget;
import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.monitoring.CallOutcome;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.store.CacheKey;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.Lifetime;
import dev.stampede.core.store.LoadResult;
import dev.stampede.value.copy.CopyFailedException;
import dev.stampede.value.copy.Snapshot;
import org.jspecify.annotations.Nullable;

/** One key of a call that is not a plain hit, on its way to a value. Only that call's job touches it. */
final class Lookup {

    /** How far the key has come. */
    sealed interface State {

        /** The states that hold nothing. */
        enum Pending implements State {
            /** The next round makes a {@link Decision} for it. */
            UNDECIDED,
            /** The next round runs the method for it, and neither looks into a tier nor stores the result. */
            ALONE,
            /** The call's {@link FlightLeader} has it. */
            LOADING
        }

        /** It waits for another call's flight, which it joined at a time of the time source. */
        record Waiting(Flight flight, long joinedAt) implements State {}

        /** It has its value. */
        record Served(@Nullable Object value) implements State {}

        /** It has failed. */
        record Failed(Throwable failure) implements State {}
    }

    final CacheKey key;

    /** Its index among the keys of the call. */
    final int position;

    private final Region region;
    private final Caller caller;

    private State state = State.Pending.UNDECIDED;
    private CallOutcome outcome = CallOutcome.JOINED_LOCAL;
    private MissReason reason = MissReason.ABSENT;
    private Dependencies dependencies;
    private Lifetime limit = Lifetime.BRIEF;
    private boolean retried;
    private boolean remembered;
    private int refusals;

    Lookup(Region region, Caller caller, CacheKey key, int position) {
        this.region = region;
        this.caller = caller;
        this.key = key;
        this.position = position;
        dependencies = key.dependencies();
    }

    State state() {
        return state;
    }

    /** Returns what the key counts as if the call ends now. */
    CallOutcome outcome() {
        return outcome;
    }

    /** Returns why the key ran the method, or null if it did not. */
    @Nullable
    MissReason reason() {
        return outcome == CallOutcome.MISS || outcome == CallOutcome.BYPASS ? reason : null;
    }

    /** Returns what its result depends on, as far as that is known. */
    Dependencies dependencies() {
        return dependencies;
    }

    /** Returns how long a result may live that is built from its value, or from its lack of one. */
    Lifetime limit() {
        return limit;
    }

    /** Returns whether a flight has already ended without a value for it. */
    boolean isRetried() {
        return retried;
    }

    /** Returns the key's entry, if there is one that this caller may have. It may have expired. */
    @Nullable
    Entry entry() {
        Entry entry = region.store.get(key.local());
        return entry != null && !caller.reloads() && caller.accepts(entry) ? entry : null;
    }

    void countAs(CallOutcome outcome) {
        this.outcome = outcome;
    }

    void join(Flight flight, long now) {
        outcome = CallOutcome.JOINED_LOCAL;
        state = new State.Waiting(flight, now);
    }

    void startLoading(MissReason why) {
        reason = why;
        state = State.Pending.LOADING;
    }

    void retry() {
        retried = true;
        state = State.Pending.UNDECIDED;
    }

    /** Turns down a flight's result that an eviction has outdated, and keeps what that showed of its dependencies. */
    void refuse(Dependencies ofResult) {
        refusals++;
        dependencies = ofResult;
        retry();
    }

    int refusals() {
        return refusals;
    }

    void goAlone(MissReason why) {
        reason = why;
        state = State.Pending.ALONE;
    }

    /** Goes alone, because the caller's transaction refuses the stored value. It may still use its own result again. */
    void goAloneInTransaction(boolean remembered) {
        this.remembered = remembered;
        goAlone(MissReason.TRANSACTION);
    }

    /** Returns whether the result of a key that is alone is kept for its transaction's later calls. */
    boolean isRemembered() {
        return remembered;
    }

    void succeed(@Nullable Object value, Dependencies dependencies, Lifetime limit) {
        this.dependencies = dependencies;
        this.limit = limit;
        state = new State.Served(value);
    }

    /** Takes a copy of an entry's value. An expired one always counts as stale. */
    void serve(Entry entry, long now) {
        boolean fresh = entry.isFresh(now);
        if (!fresh) {
            boolean fromRedis = outcome == CallOutcome.HIT_REDIS || outcome == CallOutcome.JOINED_REDIS;
            outcome = fromRedis ? CallOutcome.STALE_REDIS : CallOutcome.STALE_LOCAL;
        }
        if (takeCopy(entry) && !fresh) {
            limit = Lifetime.BRIEF;
        }
    }

    /** As the method below, for an entry, which it drops if no copy can be made. */
    boolean takeCopy(Entry entry) {
        boolean copied = takeCopy(entry.snapshot, entry.dependencies, entry.deadlines.limit());
        if (!copied) {
            region.store.displace(key.local(), entry.order);
        }
        return copied;
    }

    /** Succeeds with a copy. Returns false if none can be made any more, in which case the key loads alone. */
    boolean takeCopy(Snapshot snapshot, Dependencies dependencies, Lifetime limit) {
        try {
            succeed(snapshot.get(), dependencies, limit);
            return true;
        } catch (CopyFailedException e) {
            goAlone(MissReason.NOT_SHAREABLE);
            return false;
        }
    }

    void fail(Throwable failure, Dependencies dependencies) {
        this.dependencies = dependencies;
        state = new State.Failed(failure);
    }

    /** Fails, unless the old value may stand in. {@code covered} tells whether {@code staleIfError} applies. */
    void failOrFallBack(Throwable failure, Dependencies dependencies, boolean covered) {
        Entry old = state == State.Pending.ALONE ? null : entry();
        long now = region.now();
        if (old != null && old.standsIn(now, covered)) {
            serve(old, now);
        } else {
            fail(failure, dependencies);
        }
    }

    /** Ends a wait for another call's load that has taken too long. */
    void stopWaiting(WaitBudget budget) {
        timeOut(budget);
        if (state instanceof State.Failed && caller.takesOnlyStored()) {
            goAlone(MissReason.ABSENT);
        }
    }

    /** Returns whether a result of the key's own load may go to its waiters. */
    boolean mayHandOver(LoadResult result) {
        return result.keep() || !caller.takesOnlyStored();
    }

    void timeOut(WaitBudget budget) {
        failOrFallBack(budget.exhausted(), key.dependencies(), true);
    }
}
