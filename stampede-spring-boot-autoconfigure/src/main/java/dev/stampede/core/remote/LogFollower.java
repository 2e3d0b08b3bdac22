package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.remote.RemoteTier.Urgency;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps this JVM's {@link EvictionLog} in step with the remote one. Records usually arrive as messages. Twice in each
 * {@link RemoteTier#recheck}, and whenever a message does not follow the last record, the follower reads the remote log.
 *
 * <p>After a failover or a restart the remote log may have gone back. The follower then reads its recent part again,
 * and hands the evictions that are missing from it to {@link Rollbacks}. Its monitor guards its state.
 */
final class LogFollower {

    /** The most records that are remembered, and so can be applied again after the remote log has lost them. */
    static final int REMEMBERED = 10_000;

    private static final int PAGE = 1000;

    /** Is told of evictions that the remote tier has lost. */
    interface Rollbacks {

        /** These evictions have to be made again. */
        void lost(Collection<Eviction> evictions);

        /** The log has gone back further than the follower remembers, so any eviction may be lost. */
        void lostUnknown();
    }

    private final RemoteTier tier;
    private final EvictionLog log;
    private final Rollbacks rollbacks;

    /** The latest records, up to the cursor, and the point before the first of them. */
    private final Deque<LogPage.Item> remembered = new ArrayDeque<>();

    private LogCursor rememberedAfter = LogCursor.NONE;

    /** Every record up to here is in the local log. */
    private volatile LogCursor cursor = LogCursor.NONE;

    /** After a rollback, the remembered records that have not been found in the remote log again. */
    private final Set<LogPage.Item> missing = new LinkedHashSet<>();

    private volatile long highestPosition;
    private volatile long floorPosition;
    private volatile long logCreatedAt;
    private volatile boolean upToDate;
    private volatile boolean hasReadWholeLog;

    private boolean readingInBackground;
    private boolean readAgain;

    LogFollower(RemoteTier tier, EvictionLog log, Rollbacks rollbacks) {
        this.tier = tier;
        this.log = log;
        this.rollbacks = rollbacks;
    }

    /** Returns whether the last read reached the end of the remote log. */
    boolean isUpToDate() {
        return upToDate;
    }

    /** Returns whether any read has reached the end of the remote log since the follower last had to start over. */
    boolean hasReadWholeLog() {
        return hasReadWholeLog;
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

    /** Applies the records that follow the cursor, and returns false if the page shows that some are missing. */
    synchronized boolean accept(LogPage page) {
        LogCursor previous = page.after();
        for (LogPage.Item item : page.items()) {
            if (previous.equals(cursor)) {
                apply(item);
            }
            previous = item.cursor();
        }
        return previous.sequence() <= cursor.sequence() && previous.position() <= cursor.position();
    }

    /** Reads the remote log to its end. The future gives false if a request failed. */
    CompletableFuture<Boolean> catchUp(Urgency urgency) {
        // An idle instance finds nothing new, so the first read asks for little.
        return readFromCursor(8, urgency);
    }

    /** Starts a catch-up that nobody waits for. If one is under way, another follows it. */
    void catchUpInBackground(Runnable onSuccess) {
        synchronized (this) {
            readAgain = readingInBackground;
            if (readAgain) {
                return;
            }
            readingInBackground = true;
        }
        var unused = catchUp(Urgency.BACKGROUND).whenComplete((reachedEnd, failure) -> {
            boolean again;
            synchronized (this) {
                readingInBackground = false;
                again = readAgain;
            }
            if (Boolean.TRUE.equals(reachedEnd)) {
                onSuccess.run();
            }
            if (again) {
                catchUpInBackground(() -> {});
            }
        });
    }

    private CompletableFuture<Boolean> readFromCursor(int limit, Urgency urgency) {
        LogCursor from = cursor;
        return tier.read(from.sequence(), limit, urgency).thenCompose(view -> {
            if (view == null) {
                upToDate = false;
                return CompletableFuture.completedFuture(false);
            }
            return accept(from, view) ? CompletableFuture.completedFuture(true) : readFromCursor(PAGE, urgency);
        });
    }

    /** Takes the answer to a read from {@code from}, and returns whether the cursor has reached the end of the log. */
    private synchronized boolean accept(LogCursor from, LogView view) {
        floorPosition = view.floor().position();
        logCreatedAt = Math.max(logCreatedAt, view.createdAt());
        LogPage page = view.page();
        if (page != null && page.after().equals(from)) {
            accept(page);
        } else if (!from.equals(cursor)) {
            // Another read has dealt with this, or a message has moved the cursor. The next read tells.
            return false;
        } else if (from.sequence() < view.floor().sequence()) {
            startOver(view.floor());
        } else {
            rewind(view);
            return false;
        }
        if (cursor.sequence() < view.end().sequence()) {
            return false;
        }
        if (!missing.isEmpty()) {
            rollbacks.lost(missing.stream().map(LogPage.Item::eviction).toList());
            missing.clear();
        }
        upToDate = true;
        hasReadWholeLog = true;
        return true;
    }

    private void apply(LogPage.Item item) {
        missing.remove(item);
        cursor = item.cursor();
        highestPosition = Math.max(highestPosition, cursor.position());
        remembered.add(item);
        if (remembered.size() > REMEMBERED) {
            rememberedAfter = remembered.remove().cursor();
        }
        log.record(item.eviction().dependency(), cursor.position(), true);
    }

    /** The records after the cursor are gone: this is the first read, the log was flushed, or it has moved on too far. */
    private void startOver(LogCursor floor) {
        upToDate = false;
        hasReadWholeLog = false;
        // This may be another server's log. It has to hold whatever is younger than its floor.
        remembered.removeIf(item -> item.cursor().position() <= floor.position());
        suspectRemembered();
        log.forgetUpTo(floor.position());
        rememberedAfter = floor;
        cursor = floor;
    }

    /** The record at the cursor is no longer in the remote log, which has therefore gone back. */
    private void rewind(LogView view) {
        upToDate = false;
        if (remembered.isEmpty()) {
            rollbacks.lostUnknown();
            startOver(view.floor());
            return;
        }
        suspectRemembered();
        cursor = rememberedAfter;
    }

    private void suspectRemembered() {
        missing.addAll(remembered);
        remembered.clear();
    }
}
