package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.remote.EvictionBacklog.Debt;
import dev.stampede.core.remote.RemoteTier.Evicted;
import dev.stampede.core.remote.RemoteTier.Urgency;
import dev.stampede.core.store.Policy;
import dev.stampede.core.time.Scheduler;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/**
 * Sends evictions to the remote tier. An eviction has two steps, which go together: the tier deletes the value, and
 * appends a record to its log. A step that fails stays in the backlog and is retried until it succeeds. The eviction
 * holds in this JVM either way.
 */
final class EvictionSender {

    private static final System.Logger LOG = System.getLogger(EvictionSender.class.getName());
    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(5);

    /** How long queued evictions wait for the reply to earlier ones, which a master that hangs may never give. */
    private static final long LONGEST_QUEUE = TimeUnit.MILLISECONDS.toNanos(50);

    private static final String LOST = " Redis and the other instances may keep the old values until they expire.";

    /** After a retry that achieved nothing, the next one sends only this many evictions. */
    private static final int SAMPLE = 1000;

    private final RemoteTier tier;
    private final EvictionLog log;
    private final LogFollower follower;
    private final EvictionBacklog backlog;
    private final Scheduler scheduler;
    private final long pause;

    /** Whether queued evictions have to wait for a reply. */
    private final AtomicBoolean sending = new AtomicBoolean();

    /** Whether a retry is scheduled or under way. */
    private final AtomicBoolean retrying = new AtomicBoolean();

    /** The names that have been evicted as a whole in place of their keys, since the backlog was last empty. */
    private final Set<String> warnedOf = ConcurrentHashMap.newKeySet();

    /** Whether the next eviction is the first since a stop. */
    private final AtomicBoolean firstSinceStop = new AtomicBoolean();

    private volatile boolean started;

    EvictionSender(
            RemoteTier tier, EvictionLog log, LogFollower follower, EvictionBacklog backlog, Scheduler scheduler) {
        this.tier = tier;
        this.log = log;
        this.follower = follower;
        this.backlog = backlog;
        this.scheduler = scheduler;
        pause = Math.max(SHORTEST_PAUSE, Math.min(LONGEST_PAUSE, Policy.nanos(tier.recheck()) / 4));
    }

    /** Starts to retry. */
    void start() {
        started = true;
        firstSinceStop.set(false);
        retryAfter(0, Long.MAX_VALUE);
    }

    /** Sends every unconfirmed eviction once more, stops the tier, and warns of those that are left. */
    void stop() {
        boolean wasStarted = started;
        started = false;
        var unused = pay(backlog.beginAll());
        tier.stop();
        firstSinceStop.set(true);
        if (wasStarted && backlog.size() > 0) {
            LOG.log(
                    Level.WARNING,
                    "Stampede stops with " + backlog.size() + " evictions that Redis has not taken." + LOST);
        }
    }

    /** Sends evictions for a caller, who waits for one request and at most {@link RemoteTier#logTimeout} after it. */
    CompletableFuture<?> evict(Collection<Eviction> evictions) {
        return tier.evict(evictions, evictions, follower.highestPosition(), Urgency.CALLER)
                .thenCompose(evicted -> {
                    boolean inOrder = follow(evicted);
                    sendInBackground(unpaid(bothSteps(evictions), evicted));
                    return inOrder ? CompletableFuture.completedFuture(true) : catchUpWith(evictions);
                });
    }

    /** Makes evictions hold in this JVM, and sends them without anybody waiting. */
    void evictInBackground(Collection<Eviction> evictions) {
        sendInBackground(bothSteps(evictions));
    }

    /** Repeats both steps of evictions that the tier has lost, or may have. */
    void makeAgain(Collection<Eviction> evictions) {
        backlog.add(bothSteps(evictions));
        retryAfter(0, Long.MAX_VALUE);
    }

    /** Appends another instance's evictions that are not in the log, since that instance may never. */
    void adopt(List<Eviction> evictions) {
        backlog.add(evictions.stream().map(each -> new Debt(each, false, true)).toList());
        evictions.forEach(eviction -> log.record(eviction.dependency()));
        retryAfter(0, Long.MAX_VALUE);
    }

    /** Without the records before its own, an evictor's next load would get a stamp that is older than its eviction. */
    private CompletableFuture<Boolean> catchUpWith(Collection<Eviction> evictions) {
        CompletableFuture<?> caughtUp = follower.catchUp().thenAccept(succeeded -> {
            if (!succeeded) {
                // The follower has not seen these records, so it would not miss them after a rollback.
                makeAgain(evictions);
            }
        });
        return scheduler.within(tier.logTimeout(), caughtUp);
    }

    private void sendInBackground(List<Debt> debts) {
        if (debts.isEmpty()) {
            return;
        }
        if (firstSinceStop.getAndSet(false)) {
            LOG.log(Level.WARNING, "Stampede has stopped, so evictions no longer reach Redis." + LOST);
        }
        backlog.queue(debts);
        select(debts, Debt::append).forEach(eviction -> log.record(eviction.dependency()));
        sendQueued();
    }

    /** Evictions that come while a request is under way go together in the next, so a flood takes few requests. */
    private void sendQueued() {
        if (!backlog.hasQueued() || !sending.compareAndSet(false, true)) {
            return;
        }
        CompletableFuture<?> answered = pay(backlog.beginQueued()).thenAccept(left -> {
            if (!left.isEmpty()) {
                // If the log alone is out of reach, a plain message still gets to the other instances.
                tier.announce(select(left, Debt::append));
                retryAfter(pause, Long.MAX_VALUE);
            }
        });
        var unused = scheduler.within(LONGEST_QUEUE, answered).thenRun(() -> {
            sending.set(false);
            if (backlog.hasQueued()) {
                scheduler.execute(this::sendQueued);
            }
        });
    }

    /** Sends debts that the backlog has as under way, and gives what is left of them. */
    private CompletableFuture<List<Debt>> pay(List<Debt> sent) {
        long after = follower.highestPosition();
        return tier.evict(select(sent, Debt::delete), select(sent, Debt::append), after, Urgency.BACKGROUND)
                .thenApply(evicted -> {
                    // An eviction leaves the backlog only after it has entered the local log.
                    boolean inOrder = follow(evicted);
                    List<Debt> left = unpaid(sent, evicted);
                    backlog.end(sent, left);
                    if (!inOrder) {
                        var unused = follower.catchUp();
                    }
                    return left;
                });
    }

    /** Puts the new records into the local log, and returns whether no earlier one is missing. */
    private boolean follow(Evicted evicted) {
        boolean inOrder = true;
        for (LogPage page : evicted.records()) {
            inOrder &= follower.accept(page);
        }
        return inOrder;
    }

    /** Schedules a retry of so many debts at most, if there are any and none is scheduled or under way. */
    private void retryAfter(long nanos, long most) {
        if (started && backlog.size() > 0 && retrying.compareAndSet(false, true)) {
            scheduler.schedule(nanos, () -> scheduler.execute(() -> retry(most)));
        }
    }

    private void retry(long most) {
        List<Debt> sent = backlog.beginWaiting(most);
        var unused = pay(sent).thenAccept(left -> {
            boolean inVain = !left.isEmpty() && left.size() == sent.size();
            if (inVain) {
                backlog.shrinkTo(tier.logCapacity()).forEach(this::warnOfWholeName);
            } else if (backlog.size() == 0) {
                warnedOf.clear();
            }
            retrying.set(false);
            retryAfter(inVain || sent.isEmpty() ? pause : 0, inVain ? SAMPLE : Long.MAX_VALUE);
        });
    }

    private void warnOfWholeName(String name) {
        if (warnedOf.add(name)) {
            LOG.log(
                    Level.WARNING,
                    "More than " + tier.logCapacity()
                            + " evictions are waiting for Redis, so Stampede will evict all of "
                            + Eviction.describe(name)
                            + " in their place. To keep more of them, raise stampede.redis.log-size.");
        }
    }

    private static List<Debt> bothSteps(Collection<Eviction> evictions) {
        return evictions.stream().map(each -> new Debt(each, true, true)).toList();
    }

    private static List<Eviction> select(List<Debt> debts, Predicate<Debt> step) {
        return debts.stream().filter(step).map(Debt::eviction).toList();
    }

    private static List<Debt> unpaid(List<Debt> sent, Evicted evicted) {
        Set<Eviction> undeleted = new HashSet<>(evicted.undeleted());
        Set<Eviction> appended = new HashSet<>();
        evicted.records().forEach(page -> page.items().forEach(item -> appended.add(item.eviction())));
        List<Debt> left = new ArrayList<>(0);
        for (Debt debt : sent) {
            boolean delete = undeleted.contains(debt.eviction());
            boolean append = debt.append() && !appended.contains(debt.eviction());
            if (delete || append) {
                left.add(new Debt(debt.eviction(), delete, append));
            }
        }
        return left;
    }
}
