package dev.stampede.core;

import dev.stampede.core.execution.Permits;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.monitoring.CallOutcome;
import dev.stampede.core.monitoring.Counts;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.remote.LeaseAlarms;
import dev.stampede.core.remote.RemoteRegion;
import dev.stampede.core.remote.RemoteRegion.Accepts;
import dev.stampede.core.remote.RemoteRegion.AcquireResult;
import dev.stampede.core.remote.RemoteRegion.Ask;
import dev.stampede.core.time.Scheduler;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call's passage through a {@link Gate}, from its first miss to its end. A turn only delays its caller. It hands
 * over neither a value nor a failure, and when a wait runs out or is interrupted, the caller runs its method.
 */
public final class Turn {

    /** A call waits for one load, and for one more if that stored nothing. After that it runs its method. */
    private static final int MOST_WAITS = 2;

    private static final long POLL = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LONGEST_LINGER = TimeUnit.SECONDS.toNanos(1);

    private final Gate gate;
    private final Scheduler scheduler;
    private final Counts counts;
    private final @Nullable OpenTransactions transaction;

    /** The load that the call is part of, if any. */
    private final @Nullable LoadContext parent = LoadContext.current();

    private final LoadContext context;
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();

    private CallOutcome outcome = CallOutcome.HIT_LOCAL;
    private MissReason reason = MissReason.ABSENT;
    private long loadsBeforeLook;
    private int waits;
    private long waited;
    private boolean admitted;
    private boolean ran;

    /** The position of the eviction log when the call, or its transaction, began to lead. */
    private volatile long leadsSince;

    /** The key under which other calls find this one, while it leads. */
    private volatile Gate.@Nullable Key led;

    /** The caller's thread once the turn has outlived its call. That thread must not wait for it. */
    private volatile @Nullable Thread lingersOn;

    private RemoteRegion.@Nullable Lease lease;

    /** Begins the turn of a call, given what {@link Gate#loads} was before the call looked in the cache. */
    public Turn(Gate gate, long loadsBeforeLook, @Nullable OpenTransactions transaction) {
        this.gate = gate;
        this.loadsBeforeLook = loadsBeforeLook;
        this.transaction = transaction;
        scheduler = gate.cache.services.scheduler();
        counts = gate.cache.counts();
        context = LoadContext.passingOn(transaction, scheduler.nanoTime());
        if (parent != null) {
            parent.node.startWaitingFor(context.node);
        }
        if (!gate.enabled) {
            admit(MissReason.DISABLED);
        }
    }

    /** Lets the call run its method without leading or waiting. */
    public void admit(MissReason why) {
        admitted = true;
        reason = why;
    }

    /**
     * Waits as needed after a miss. Returns true if the call is to run its method, and false if it is to look again.
     *
     * @param missed null if nothing can be gained by waiting
     */
    public boolean mayLoad(Gate.@Nullable Key missed) {
        if (admitted) {
            return true;
        } else if (missed == null) {
            admit(MissReason.NO_KEY);
            return true;
        } else if (transaction != null && !transaction.sharesReads()) {
            // A writer must see its own writes, and may hold locks that the leader needs.
            admit(MissReason.TRANSACTION);
            return true;
        }
        EvictionLog log = gate.invalidator.log;
        leadsSince = (transaction == null ? log.stamp() : transaction.stampIn(log)).local();
        Turn leader = gate.leaders.merge(missed, this, (running, own) -> running.isOfNoUse(missed) ? own : running);
        return equals(leader) ? lead(missed) : follow(leader);
    }

    /** Returns whether other calls may be waiting for this one. */
    public boolean leads() {
        return led != null;
    }

    /** Runs the method, within the name's limit on concurrent loads. */
    public <T extends @Nullable Object> T load(Supplier<T> method) {
        ran = true;
        outcome = reason == MissReason.ABSENT ? CallOutcome.MISS : CallOutcome.BYPASS;
        Permits permits = gate.cache.permits;
        try {
            if (permits != null) {
                await(permits.take(context.node), Long.MAX_VALUE);
            }
            return context.run(() -> observed(method));
        } finally {
            if (permits != null) {
                permits.giveBack(context.node);
            }
        }
    }

    /** Counts the call, which is about to return. */
    public void finish() {
        context.end();
        if (parent != null) {
            parent.node.stopWaitingFor(context.node);
        }
        counts.counter(outcome).increment();
        counts.countMisses(reason, ran ? 1 : 0);
        if (waited > 0) {
            counts.observer().waited(waited);
        }
        if (waited >= gate.timeout) {
            counts.countTimeout();
        }
    }

    /** Keeps the waiters until {@link #release}, but only briefly, since this thread may go on to wait for them. */
    public void linger() {
        lingersOn = Thread.currentThread();
        scheduler.schedule(LONGEST_LINGER, () -> scheduler.execute(this::release));
    }

    /** Ends the lease and the lead, so that the waiters look again. Only the first call has an effect. */
    public synchronized void release() {
        if (ran) {
            gate.countLoad();
        }
        if (lease != null) {
            Objects.requireNonNull(gate.remote).release(List.of(lease), RemoteRegion.Release.ABANDONED);
            lease = null;
        }
        if (led != null) {
            gate.leaders.remove(led, this);
            led = null;
            counts.countFlights(-1);
            released.complete(true);
        }
    }

    /** The next caller takes the place of a leader that has run for longer than the timeout, or began before a write. */
    private boolean isOfNoUse(Gate.Key key) {
        return scheduler.nanoTime() - context.startedAt >= gate.timeout || gate.isOutdated(key, leadsSince);
    }

    /** Returns false if a load may have ended since the call looked, here or on another instance. */
    private boolean lead(Gate.Key key) {
        admitted = true;
        led = key;
        counts.countFlights(1);
        boolean storedElsewhere = key.local() == null && takeLease(key);
        return !storedElsewhere && gate.loads() == loadsBeforeLook;
    }

    /** Waits for a leader and returns false, unless the call must not wait. */
    private boolean follow(Turn leader) {
        // Waiters that hold connections could starve a leader that still needs one.
        boolean starves = context.holdsConnection && !leader.context.holdsConnection;
        if (starves || Thread.currentThread().equals(leader.lingersOn)) {
            admit(MissReason.TRANSACTION);
            return true;
        } else if (!context.node.startWaitingFor(leader.context.node)) {
            admit(MissReason.CYCLE);
            return true;
        }
        outcome = CallOutcome.JOINED_LOCAL;
        admitted = !await(leader.released, Long.MAX_VALUE) || ++waits == MOST_WAITS;
        context.node.stopWaitingFor(leader.context.node);
        loadsBeforeLook = gate.loads();
        return false;
    }

    /** Waits for other instances until it has the lease or gives up. Returns whether one may have stored the key. */
    private boolean takeLease(Gate.Key key) {
        RemoteRegion remote = gate.remote;
        if (remote == null) {
            return false;
        }
        LeaseAlarms alarms = Objects.requireNonNull(gate.invalidator.remote).alarms();
        long id = gate.id(key);
        List<Ask> ask = List.of(new Ask(gate.invalidator.digest(key.text()), "", Accepts.NOTHING, true));
        String holder = null;
        long holderSince = 0;
        try {
            while (true) {
                // The alarm is set first, or the lease could end between the answer "busy" and the start of the wait.
                CompletableFuture<?> alarm = alarms.set(id);
                AcquireResult answer = remote.acquire(ask).join().get(0);
                if (!(answer instanceof AcquireResult.Busy busy)) {
                    lease = answer instanceof AcquireResult.Leased leased ? leased.lease() : null;
                    return lease != null || holder != null;
                }
                if (!busy.holder().equals(holder)) {
                    waits += holder == null ? 0 : 1;
                    holder = busy.holder();
                    holderSince = waited;
                }
                outcome = CallOutcome.JOINED_REDIS;
                // No instance can see a cycle of waits between instances, so a needed load gives a holder one lease.
                boolean mayDeadlock = context.node.blocksOthers()
                        && waited - holderSince >= remote.leaseTime().toNanos();
                if (waits >= MOST_WAITS || mayDeadlock || !await(alarm, POLL)) {
                    return true;
                }
            }
        } finally {
            alarms.wake(id);
        }
    }

    /** Waits for an event for so many nanoseconds at most. Returns whether the call may wait any more. */
    private boolean await(CompletableFuture<?> event, long nanos) {
        if (event.isDone()) {
            return true;
        }
        long since = scheduler.nanoTime();
        counts.countWaiters(1);
        try {
            event.get(Math.min(nanos, gate.timeout - waited), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException e) {
            // The caller looks again at what it waited for.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        } finally {
            counts.countWaiters(-1);
            waited += scheduler.nanoTime() - since;
        }
        return waited < gate.timeout;
    }

    /** Runs the method under the observer of loads, which takes a failure only in a future. */
    private <T extends @Nullable Object> T observed(Supplier<T> method) {
        CompletableFuture<T> result = new CompletableFuture<>();
        AtomicReference<@Nullable RuntimeException> thrown = new AtomicReference<>();
        var unused = counts.observer().load(() -> {
            try {
                result.complete(method.get());
            } catch (RuntimeException failure) {
                thrown.set(failure);
                result.completeExceptionally(Objects.requireNonNullElse(failure.getCause(), failure));
            }
            return result;
        });
        RuntimeException failure = thrown.get();
        if (failure != null) {
            throw failure;
        }
        return result.join();
    }
}
