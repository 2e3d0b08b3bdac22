package dev.stampede.core.remote;

import dev.stampede.TimeSource;
import dev.stampede.core.invalidation.DependencyIds;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.remote.RemoteTier.Urgency;
import dev.stampede.core.store.Policy;
import dev.stampede.core.time.Scheduler;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries evictions between this JVM and the remote tier.
 *
 * <p>An eviction has two steps, which are sent together: the tier deletes the value, and appends a record to its log. A
 * step that fails is retried in the background until it succeeds. The eviction holds in this JVM either way.
 */
public final class RemoteEvictions implements RemoteTier.Listener {

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long SHORTEST_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final RemoteTier tier;
    private final EvictionLog log;
    private final TimeSource time;
    private final Scheduler scheduler;
    private final long recheck;
    private final LogFollower follower;
    private final RemoteValidator validator;
    private final LeaseAlarms alarms = new LeaseAlarms();
    private final EvictionBacklog undeleted = new EvictionBacklog();
    private final EvictionBacklog unlogged = new EvictionBacklog();

    /** This instance's own evictions among the unlogged ones, until their first retry. */
    private final EvictionBacklog unannounced = new EvictionBacklog();

    /** Until this time, local entries may be served without reading the remote log first. */
    private volatile long trustedUntil;

    // The monitor guards the rest. It is never held while the follower's is taken.
    private CompletableFuture<?> callersCatchUp = CompletableFuture.completedFuture(true);
    private Scheduler.@Nullable Timer nextPoll;
    private boolean retrying;

    /** Starts to listen to the tier. {@code names} gives every name that this application reads or evicts. */
    public RemoteEvictions(
            RemoteTier tier, EvictionLog log, TimeSource time, Scheduler scheduler, Supplier<List<String>> names) {
        this.tier = tier;
        this.log = log;
        this.time = time;
        this.scheduler = scheduler;
        recheck = Policy.nanos(tier.recheck());
        trustedUntil = time.nanoTime();
        follower = new LogFollower(tier, log, new LogFollower.Rollbacks() {
            @Override
            public void lost(Collection<Eviction> evictions) {
                makeAgain(evictions);
            }

            @Override
            public void lostUnknown() {
                lost(names.get().stream().map(Eviction::ofName).toList());
            }
        });
        validator = new RemoteValidator(tier, log, follower, List.of(undeleted, unlogged));
        tier.listen(this);
    }

    /** Starts to read the remote log at intervals. */
    public synchronized void start() {
        if (nextPoll == null) {
            nextPoll = scheduler.schedule(0, this::poll);
            retryAfter(0);
        }
    }

    /** Stops reading the remote log, and tries once more the evictions that have failed. */
    public void stop() {
        synchronized (this) {
            if (nextPoll != null) {
                nextPoll.cancel();
                nextPoll = null;
            }
        }
        var unused = retry();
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
        return tier.evict(evictions, evictions, follower.highestPosition(), Urgency.CALLER)
                .thenCompose(evicted -> {
                    owe(undeleted, evicted.undeleted());
                    return follow(evictions, evicted.records(), Urgency.CALLER);
                })
                .thenAccept(this::appendInBackground);
    }

    /** As {@link Invalidator#evictWithoutWaiting}. */
    public void evictInBackground(Collection<Eviction> evictions) {
        undeleted.addAll(evictions);
        appendInBackground(List.copyOf(evictions));
    }

    private void appendInBackground(List<Eviction> evictions) {
        if (!evictions.isEmpty()) {
            unlogged.addAll(evictions);
            unannounced.addAll(evictions);
            holdLocally(evictions);
        }
    }

    /** Returns whether the remote log has to be read before a local entry is served. */
    public boolean isOverdue(long now) {
        return now - trustedUntil >= 0;
    }

    /** Reads the remote log for callers that have found it overdue. They go on even if the read fails. */
    public CompletableFuture<?> catchUpForCaller() {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        synchronized (this) {
            if (!callersCatchUp.isDone()) {
                return callersCatchUp;
            }
            callersCatchUp = done;
        }
        long sent = time.nanoTime();
        var unused = follower.catchUp(Urgency.CALLER).whenComplete((reachedEnd, failure) -> {
            trustFrom(Boolean.TRUE.equals(reachedEnd) ? sent : time.nanoTime());
            done.complete(true);
        });
        return done;
    }

    /** Reads the remote log soon, because there is a sign that this instance has missed an eviction. */
    public void catchUpInBackground() {
        long sent = time.nanoTime();
        follower.catchUpInBackground(() -> trustFrom(sent));
    }

    @Override
    public void appended(LogPage page) {
        if (!follower.accept(page)) {
            // The catch-up may fail, or find that the log is gone.
            recordOutOfOrder(page);
            catchUpInBackground();
        }
        page.items().forEach(item -> alarms.wake(item.eviction().dependency()));
    }

    /** Whoever knows of an eviction that is not in the log appends it, since the instance that made it may never. */
    @Override
    public void announced(List<Eviction> evictions) {
        unlogged.addAll(evictions);
        holdLocally(evictions);
    }

    /** Makes evictions that are in the backlog hold in this JVM, until a retry has appended them. */
    private void holdLocally(List<Eviction> evictions) {
        evictions.forEach(eviction -> log.record(eviction.dependency()));
        retryAfter(0);
    }

    @Override
    public void leaseEnded(String name, String digest) {
        alarms.wake(DependencyIds.of(name, digest));
    }

    @Override
    public void connected() {
        trustedUntil = time.nanoTime();
        catchUpInBackground();
    }

    /** Takes the records of an append, and gives the evictions without one. The others are then in the local log. */
    private CompletableFuture<List<Eviction>> follow(
            Collection<Eviction> evictions, List<LogPage> pages, Urgency urgency) {
        boolean inOrder = true;
        for (LogPage page : pages) {
            inOrder &= follower.accept(page);
        }
        // Without the records before these, the next load would get a stamp that is older than this eviction.
        CompletableFuture<Boolean> caughtUp =
                inOrder ? CompletableFuture.completedFuture(true) : follower.catchUp(urgency);
        return caughtUp.thenApply(reachedEnd -> {
            if (!reachedEnd && urgency == Urgency.CALLER) {
                // The follower has not seen these records, so it would not miss them after a rollback.
                makeAgain(evictions);
            }
            return recordAll(evictions, pages);
        });
    }

    /** Sees that the appended records are in the local log, in order or not, and returns the evictions without one. */
    private List<Eviction> recordAll(Collection<Eviction> evictions, List<LogPage> pages) {
        Set<Eviction> failed = new LinkedHashSet<>(evictions);
        for (LogPage page : pages) {
            recordOutOfOrder(page);
            page.items().forEach(item -> failed.remove(item.eviction()));
        }
        return List.copyOf(failed);
    }

    private void recordOutOfOrder(LogPage page) {
        for (LogPage.Item item : page.items()) {
            log.record(item.eviction().dependency(), item.cursor().position(), false);
        }
    }

    /** Repeats both steps of evictions that the tier has lost, or may have. */
    private void makeAgain(Collection<Eviction> evictions) {
        undeleted.addAll(evictions);
        owe(unlogged, evictions);
    }

    private void trustFrom(long readTime) {
        trustedUntil = readTime + recheck;
    }

    private long pollInterval() {
        return Math.max(recheck / 2, SHORTEST_POLL_NANOS);
    }

    private void poll() {
        synchronized (this) {
            if (nextPoll == null) {
                return;
            }
            nextPoll = scheduler.schedule(pollInterval(), this::poll);
        }
        catchUpInBackground();
    }

    private void owe(EvictionBacklog backlog, Collection<Eviction> failed) {
        if (!failed.isEmpty()) {
            backlog.addAll(failed);
            retryAfter(0);
        }
    }

    /** Schedules a retry if there is anything to retry and none is scheduled or under way. */
    private void retryAfter(long nanos) {
        synchronized (this) {
            if (retrying || nextPoll == null || (undeleted.isEmpty() && unlogged.isEmpty())) {
                return;
            }
            retrying = true;
        }
        scheduler.schedule(nanos, () -> {
            var unused = retry().whenComplete((nothing, failure) -> {
                synchronized (this) {
                    retrying = false;
                }
                retryAfter(Math.min(RETRY_NANOS, pollInterval() / 2));
            });
        });
    }

    private CompletableFuture<?> retry() {
        return CompletableFuture.allOf(undeleted.retry(this::deleteAgain), unannounced.retry(this::appendOrAnnounce));
    }

    private CompletableFuture<List<Eviction>> deleteAgain(List<Eviction> evictions) {
        return tier.evict(evictions, List.of(), 0, Urgency.BACKGROUND).thenApply(RemoteTier.Evicted::undeleted);
    }

    private CompletableFuture<List<Eviction>> appendAgain(List<Eviction> evictions) {
        return tier.evict(List.of(), evictions, follower.highestPosition(), Urgency.BACKGROUND)
                .thenCompose(evicted -> follow(evictions, evicted.records(), Urgency.BACKGROUND));
    }

    /** Retries the appends. If the log alone is out of reach, a plain message still gets to the other instances. */
    private CompletableFuture<List<Eviction>> appendOrAnnounce(List<Eviction> own) {
        return unlogged.retry(this::appendAgain).thenApply(nothing -> {
            tier.announce(own.stream().filter(unlogged::contains).toList());
            return List.of();
        });
    }
}
