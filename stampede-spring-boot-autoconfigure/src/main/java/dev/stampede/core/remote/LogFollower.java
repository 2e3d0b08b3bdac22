package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.time.Scheduler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this JVM's {@link EvictionLog} in step with the remote one. Records usually arrive as messages, and otherwise
 * by a {@link #catchUp}. A follower that has just started, or whose place is no longer in the log, goes straight to
 * the log's end and leaves the earlier records to a {@link LogHistory}. If results were loaded before it first reached
 * the log, it starts a page before the end, so that only those are lost which have been evicted.
 *
 * <p>After a failover or a restart the remote log may have gone back. The follower then reads its recent part again,
 * and has the evictions that are missing from it made again. Its monitor guards its place in the log.
 */
final class LogFollower {

    /** The most records that one request asks for. They keep the tier busy for a few milliseconds. */
    static final int LARGEST_PAGE = 5000;

    /** The most records that are remembered, and so can be applied again after the remote log has lost them. */
    private static final int REMEMBERED = 10_000;

    /** An idle instance finds nothing new, so the first read of a catch-up asks for little. */
    private static final int FIRST_PAGE = 8;

    private static final System.Logger LOG = System.getLogger(LogFollower.class.getName());

    private final RemoteTier tier;
    private final EvictionLog log;
    private final Scheduler scheduler;
    private final Supplier<List<String>> names;
    private final LongSupplier replicaLag;
    private final Consumer<List<Eviction>> makeAgain;

    /** The latest records, up to the cursor, and the point before the first of them. */
    private final Deque<LogPage.Item> remembered = new ArrayDeque<>();

    private LogCursor rememberedAfter = LogCursor.NONE;

    /** Every record up to here is in the local log or belongs to the history. */
    private volatile LogCursor cursor = LogCursor.NONE;

    /** After a rollback, the remembered records that have not been found in the remote log again. */
    private final Set<LogPage.Item> missing = new LinkedHashSet<>();

    private volatile @Nullable LogHistory history;
    private volatile long highestPosition;
    private volatile long floorPosition;
    private volatile long logCreatedAt;
    private volatile boolean upToDate;
    private boolean warnedOfGap;

    /** The catch-up that is under way, and the one that follows it. No thread does any work under this lock. */
    private final Deque<CompletableFuture<Boolean>> catchUps = new ArrayDeque<>(2);

    /** Creates a follower, with {@code names} and {@code replicaLag} as {@link RemoteEvictions} takes them. */
    LogFollower(
            RemoteTier tier,
            EvictionLog log,
            Scheduler scheduler,
            Supplier<List<String>> names,
            LongSupplier replicaLag,
            Consumer<List<Eviction>> makeAgain) {
        this.tier = tier;
        this.log = log;
        this.scheduler = scheduler;
        this.names = names;
        this.replicaLag = replicaLag;
        this.makeAgain = makeAgain;
    }

    /** Returns whether the last catch-up has succeeded. */
    boolean isUpToDate() {
        return upToDate;
    }

    /** Returns what came before the records that the follower has applied, or null until it has read the log. */
    @Nullable
    LogHistory history() {
        return history;
    }

    /** Returns the highest position that any record has had, even one that has been lost since. */
    long highestPosition() {
        return highestPosition;
    }

    /** Returns the position before the remote log's oldest record, or 0 if it has not been read. */
    long floorPosition() {
        return floorPosition;
    }

    /** Returns the position at which the remote log was last created. */
    long logCreatedAt() {
        return logCreatedAt;
    }

    /**
     * Takes the records of an append. Returns false if earlier ones are missing, so that a catch-up is due. The records
     * evict at once even then, because the catch-up may fail.
     */
    synchronized boolean accept(LogPage page) {
        applyFromCursor(page);
        LogCursor end = page.end();
        boolean inOrder = end.sequence() <= cursor.sequence() && end.position() <= cursor.position();
        if (!inOrder) {
            page.items().forEach(item -> record(item, false));
        }
        return inOrder;
    }

    /**
     * Reads every record that the remote log has by now. One catch-up runs at a time, and all that are asked for
     * meanwhile share the next. The future gives false if a request failed.
     */
    CompletableFuture<Boolean> catchUp() {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        synchronized (catchUps) {
            if (catchUps.size() < 2) {
                catchUps.add(done);
            }
            if (catchUps.size() == 2) {
                return catchUps.getLast();
            }
        }
        run(done);
        return done;
    }

    private void run(CompletableFuture<Boolean> done) {
        var unused = read(FIRST_PAGE, Long.MAX_VALUE).whenComplete((succeeded, failure) -> {
            boolean caughtUp = Boolean.TRUE.equals(succeeded);
            upToDate = caughtUp;
            LogHistory past = history;
            if (caughtUp && past != null) {
                past.resume();
            }
            CompletableFuture<Boolean> next;
            synchronized (catchUps) {
                catchUps.remove();
                next = catchUps.peek();
            }
            done.complete(caughtUp);
            if (next != null) {
                run(next);
            }
        });
    }

    /** Reads up to the first end of the log that it sees. To read up to the latest one could take for ever. */
    private CompletableFuture<Boolean> read(int limit, long goalSoFar) {
        LogCursor from = cursor;
        return tier.read(from.sequence(), limit).thenCompose(view -> {
            if (view == null) {
                return CompletableFuture.completedFuture(false);
            }
            if (history == null && log.firstStamp().isPresent()) {
                return joinLate(view.end());
            }
            long goal = Math.min(goalSoFar, view.end().sequence());
            if (accept(from, view, goal)) {
                return CompletableFuture.completedFuture(true);
            }
            // The log goes on growing, and messages can take over only from its very end.
            long behind = Math.max(0, view.end().sequence() - cursor.sequence());
            return read((int) Math.min(LARGEST_PAGE, FIRST_PAGE + 2 * behind), goal);
        });
    }

    /** Starts to follow a page before the end of the log, and catches up from there. */
    private CompletableFuture<Boolean> joinLate(LogCursor end) {
        return tier.read(end.sequence() - LARGEST_PAGE, LARGEST_PAGE)
                .thenCombine(tier.nextPosition(), (view, now) -> {
                    if (view == null || now.isEmpty()) {
                        return false;
                    }
                    replay(view, now.getAsLong());
                    return true;
                })
                .thenCompose(
                        joined -> joined ? read(FIRST_PAGE, Long.MAX_VALUE) : CompletableFuture.completedFuture(false));
    }

    /**
     * Applies a page that begins before any eviction that the first load here may have missed. If it begins later, every
     * local entry has to go.
     */
    private synchronized void replay(LogView view, long now) {
        noteBounds(view);
        LogPage page = view.page();
        if (page != null) {
            LogCursor start = page.after();
            // This comes first, because afterwards no transaction can get an earlier stamp.
            log.followFrom(start.position());
            Duration unheard = Duration.ofNanos(
                            scheduler.nanoTime() - log.firstStamp().orElseThrow())
                    .plusNanos(replicaLag.getAsLong());
            if (start.position() < now - TimeUnit.MICROSECONDS.convert(unheard)) {
                goOnFrom(start);
                applyFromCursor(page);
                beginHistory(new LogView(view.floor(), start, view.createdAt(), null));
                return;
            }
        }
        // The log of a new namespace is always younger than the first load, and that is no cause for alarm.
        boolean newLog = page != null && page.after().position() == view.createdAt();
        LOG.log(
                newLog ? Level.INFO : Level.WARNING,
                "This instance has dropped any entries that it loaded before it reached Redis, because it cannot"
                        + " tell which of them have been evicted since.");
        startOver(view);
    }

    /** Takes the answer to a read from {@code from}, and returns whether the cursor has reached the goal. */
    private synchronized boolean accept(LogCursor from, LogView view, long goal) {
        noteBounds(view);
        LogPage page = view.page();
        // If messages have moved the cursor meanwhile, the next read tells what a missing page means.
        boolean unmoved = from.equals(cursor);
        if (history == null) {
            startOver(view);
        } else if (page != null && page.after().equals(from)) {
            applyFromCursor(page);
        } else if (from.sequence() >= view.floor().sequence()) {
            if (unmoved) {
                rewind(view);
            }
            return false;
        } else if (unmoved) {
            startOver(view);
        }
        if (cursor.sequence() < goal) {
            return false;
        }
        makeMissingAgain();
        return true;
    }

    private void noteBounds(LogView view) {
        floorPosition = view.floor().position();
        logCreatedAt = Math.max(logCreatedAt, view.createdAt());
    }

    private void applyFromCursor(LogPage page) {
        LogCursor previous = page.after();
        for (LogPage.Item item : page.items()) {
            if (previous.equals(cursor)) {
                missing.remove(item);
                moveTo(item.cursor());
                remembered.add(item);
                if (remembered.size() > REMEMBERED) {
                    rememberedAfter = remembered.remove().cursor();
                }
                record(item, true);
            }
            previous = item.cursor();
        }
    }

    private void moveTo(LogCursor point) {
        cursor = point;
        highestPosition = Math.max(highestPosition, point.position());
    }

    private void record(LogPage.Item item, boolean inOrder) {
        log.record(item.eviction().dependency(), item.cursor().position(), inOrder);
    }

    /** The records after the cursor are gone: this is the first read, the log was flushed, or it has moved on too far. */
    private void startOver(LogView view) {
        if (history != null && !warnedOfGap) {
            warnedOfGap = true;
            LOG.log(
                    Level.WARNING,
                    "This instance has dropped its local entries, because the eviction log in Redis no longer has"
                            + " every eviction that it may have missed. Unless Redis has lost its data, raise"
                            + " stampede.redis.log-size.");
        }
        history = null;
        // This may be another server's log, which lacks what the last one was told after this one's floor.
        remembered.removeIf(item -> item.cursor().position() <= view.floor().position());
        suspectRemembered();
        makeMissingAgain();
        log.forgetUpTo(view.end().position());
        goOnFrom(view.end());
        beginHistory(view);
    }

    private void goOnFrom(LogCursor point) {
        moveTo(point);
        rememberedAfter = point;
    }

    /** From now on the remote tier's values are judged. The history takes the records up to the end of the view. */
    private void beginHistory(LogView view) {
        history = new LogHistory(tier, log, view, this::rememberEarlier);
    }

    /** Remembers a page of the history too, if there is room for it. */
    private synchronized void rememberEarlier(LogPage page) {
        if (page.end().equals(rememberedAfter)
                && remembered.size() + page.items().size() <= REMEMBERED) {
            for (int i = page.items().size() - 1; i >= 0; i--) {
                remembered.addFirst(page.items().get(i));
            }
            rememberedAfter = page.after();
        }
    }

    /** The record at the cursor is no longer in the remote log, which has therefore gone back. */
    private void rewind(LogView view) {
        upToDate = false;
        if (remembered.isEmpty()) {
            LOG.log(
                    Level.WARNING,
                    "Redis has gone back in time further than this instance remembers, so any eviction may be lost."
                            + " It evicts every name.");
            makeAgain.accept(names.get().stream().map(Eviction::ofName).toList());
            history = null;
            startOver(view);
        } else {
            suspectRemembered();
            cursor = rememberedAfter;
        }
    }

    private void suspectRemembered() {
        missing.addAll(remembered);
        remembered.clear();
    }

    private void makeMissingAgain() {
        if (!missing.isEmpty()) {
            makeAgain.accept(missing.stream().map(LogPage.Item::eviction).toList());
            missing.clear();
        }
    }
}
