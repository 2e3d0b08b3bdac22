package dev.stampede.core.remote;

import dev.stampede.TimeSource;
import dev.stampede.core.invalidation.DependencyIds;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.store.Policy;
import dev.stampede.core.time.Scheduler;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The engine's way into this package. It decides when the remote log is read: twice in each {@link RemoteTier#recheck},
 * at any sign of a missed record, and before a local entry is served if those reads are overdue. The {@link
 * LogFollower} takes evictions in, and the {@link EvictionSender} sends them out.
 */
public final class RemoteEvictions implements RemoteTier.Listener {

    private static final long SHORTEST_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final RemoteTier tier;
    private final TimeSource time;
    private final Scheduler scheduler;
    private final long recheck;
    private final LogFollower follower;
    private final EvictionSender sender;
    private final DurableEvictions durable;
    private final RemoteValidator validator;
    private final LeaseAlarms alarms = new LeaseAlarms();

    /** Until this time, local entries may be served without reading the remote log first. */
    private volatile long trustedUntil;

    // The monitor guards the writes of these two.
    private volatile CompletableFuture<Boolean> callersWait = CompletableFuture.completedFuture(true);
    private Scheduler.@Nullable Timer nextPoll;

    /**
     * Starts to listen to the tier.
     *
     * @param names gives every name that this application reads or evicts
     * @param replicaLag gives the nanoseconds by which any load may lag behind the database's writes
     */
    public RemoteEvictions(
            RemoteTier tier,
            EvictionLog log,
            TimeSource time,
            Scheduler scheduler,
            Supplier<List<String>> names,
            LongSupplier replicaLag) {
        this.tier = tier;
        this.time = time;
        this.scheduler = scheduler;
        recheck = Policy.nanos(tier.recheck());
        trustedUntil = time.nanoTime();
        EvictionBacklog backlog = new EvictionBacklog();
        follower = new LogFollower(tier, log, scheduler, names, replicaLag, this::makeAgain);
        sender = new EvictionSender(tier, log, follower, backlog, scheduler);
        durable = new DurableEvictions(tier.pendingRecord(), scheduler, sender::evict);
        validator = new RemoteValidator(tier, follower, backlog, scheduler);
        tier.listen(this);
    }

    /** Starts to read the remote log at intervals, and to retry the evictions that fail. */
    public synchronized void start() {
        if (nextPoll == null) {
            nextPoll = scheduler.schedule(0, this::poll);
            sender.start();
            durable.start();
        }
    }

    /** Stops reading the remote log, tries once more the evictions that have failed, and stops the tier. */
    public void stop() {
        synchronized (this) {
            if (nextPoll != null) {
                nextPoll.cancel();
                nextPoll = null;
            }
        }
        durable.stop();
        sender.stop();
    }

    /** Returns what judges the tier's values by the evictions that are known here. */
    public RemoteValidator validator() {
        return validator;
    }

    /** Returns where leaders wait for other instances' leases. */
    public LeaseAlarms alarms() {
        return alarms;
    }

    /** Returns the position before the remote log's oldest record, in microseconds since 1970; 0 if it is unknown. */
    public long floorPosition() {
        return follower.floorPosition();
    }

    /** Applies evictions here and in the tier, as {@link Invalidator#evict} describes. */
    public CompletableFuture<?> evict(Collection<Eviction> evictions) {
        return sender.evict(evictions);
    }

    /** As {@link Invalidator#evictWithoutWaiting}. */
    public void evictInBackground(Collection<Eviction> evictions) {
        sender.evictInBackground(evictions);
    }

    /** As {@link Invalidator#countDeferred}. */
    public void countDeferred(Collection<Eviction> evictions, int change) {
        if (change > 0) {
            durable.add(evictions);
        } else {
            durable.remove(evictions);
        }
    }

    /** Returns whether the remote log has to be read before a local entry is served. */
    public boolean isOverdue(long now) {
        return now - trustedUntil >= 0;
    }

    /**
     * Reads the remote log for callers that have found it overdue. If that fails or takes longer than {@link
     * RemoteTier#logTimeout} they go on, and so do the callers of the next {@link RemoteTier#recheck}.
     */
    public CompletableFuture<?> catchUpForCaller() {
        CompletableFuture<Boolean> wait = new CompletableFuture<>();
        synchronized (this) {
            if (!callersWait.isDone()) {
                return callersWait;
            }
            callersWait = wait;
        }
        CompletableFuture<Boolean> caughtUp = catchUp();
        var unused = scheduler.within(tier.logTimeout(), caughtUp).thenRun(() -> {
            if (!wait.isDone() && !caughtUp.getNow(false)) {
                trustedUntil = time.nanoTime() + recheck;
            }
            wait.complete(true);
        });
        return wait;
    }

    /** Reads the remote log for a leader that is about to load. It goes on after {@link RemoteTier#logTimeout}. */
    public CompletableFuture<?> catchUpForLeader() {
        return scheduler.within(tier.logTimeout(), catchUp());
    }

    /** Reads the remote log soon, because there is a sign that this instance has missed an eviction. */
    public void catchUpInBackground() {
        var unused = catchUp();
    }

    @Override
    public void appended(LogPage page) {
        if (!follower.accept(page)) {
            catchUpInBackground();
        }
        page.items().forEach(item -> alarms.wake(item.eviction().dependency()));
    }

    @Override
    public void announced(List<Eviction> evictions) {
        sender.adopt(evictions);
    }

    @Override
    public void leaseEnded(String name, String digest) {
        alarms.wake(DependencyIds.of(name, digest));
    }

    @Override
    public void connected() {
        trustedUntil = time.nanoTime();
        catchUpInBackground();
        durable.repair();
    }

    /** Any catch-up that is recent enough lets the waiting callers go on, also one that began before they came. */
    private CompletableFuture<Boolean> catchUp() {
        long asked = time.nanoTime();
        return follower.catchUp().thenApply(succeeded -> {
            if (succeeded) {
                long until = asked + recheck;
                trustedUntil = until - trustedUntil > 0 ? until : trustedUntil;
                if (!isOverdue(time.nanoTime())) {
                    callersWait.complete(true);
                }
            }
            return succeeded;
        });
    }

    private void makeAgain(List<Eviction> lost) {
        sender.makeAgain(lost);
    }

    private void poll() {
        synchronized (this) {
            if (nextPoll == null) {
                return;
            }
            nextPoll = scheduler.schedule(Math.max(recheck / 2, SHORTEST_POLL_NANOS), this::poll);
        }
        catchUpInBackground();
    }
}
