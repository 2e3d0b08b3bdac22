package dev.stampede.core;

import dev.stampede.core.SharedEntries.Standing;
import dev.stampede.core.SharedEntries.Version;
import dev.stampede.value.copy.Snapshot;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A stored value, with the times at which it needs a refresh or a confirmation. Its monitor guards the writes. */
final class Entry {

    private static final long FIRST_BACKOFF = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LONGEST_BACKOFF = TimeUnit.SECONDS.toNanos(10);

    final Snapshot snapshot;
    final Deadlines deadlines;
    final int weight;

    /** Null without a shared tier. */
    final @Nullable String digest;

    /** Null if the shared tier does not know of this load. */
    final @Nullable Version version;

    /** Before this the entry is fresh and nothing is due. It is all that a hit reads. */
    private volatile long quietUntil;

    private volatile long refreshAt;
    private volatile long confirmAt;

    /** Whether the last refresh failed in a way that {@code staleIfError} covers. */
    private volatile boolean excused;

    private int failures;
    private @Nullable CompletableFuture<Void> confirmation;

    Entry(
            Snapshot snapshot,
            Deadlines deadlines,
            int weight,
            @Nullable String digest,
            @Nullable Version version,
            long confirmAt) {
        this.snapshot = snapshot;
        this.deadlines = deadlines;
        this.weight = weight;
        this.digest = digest;
        this.version = version;
        schedule(deadlines.refreshAt(), confirmAt);
    }

    boolean isQuiet(long now) {
        return now - quietUntil < 0;
    }

    boolean isFresh(long now) {
        return now - deadlines.freshUntil() < 0;
    }

    boolean isDead(long now) {
        return now - deadlines.end() >= 0;
    }

    /** Returns whether a caller may have this value without waiting for a load. */
    boolean isServable(long now) {
        return now - deadlines.staleUntil() < 0 || (excused && now - deadlines.fallbackUntil() < 0);
    }

    /** Returns whether a caller whose load has failed may have this value instead. */
    boolean standsIn(long now, boolean covered) {
        return covered ? !isDead(now) : now - deadlines.staleUntil() < 0;
    }

    boolean needsRefresh(long now) {
        return now - refreshAt >= 0;
    }

    /** Returns for how long a confirmation has been due; a negative time if it is not. */
    long unconfirmedFor(long now) {
        return now - confirmAt;
    }

    /** Puts off the next refresh, by twice as long each time. No deadline moves. */
    synchronized void backOff(long now, boolean covered) {
        excused = covered;
        schedule(now + Math.min(LONGEST_BACKOFF, FIRST_BACKOFF << Math.min(failures++, 16)), confirmAt);
    }

    /** Returns the confirmation that is under way, which is the given one if there was none. */
    synchronized CompletableFuture<Void> confirming(CompletableFuture<Void> candidate) {
        if (confirmation == null) {
            confirmation = candidate;
        }
        return confirmation;
    }

    /** Ends the confirmation of an entry that stays. A superseded one is served until its successor is fetched. */
    synchronized void confirmed(Standing standing, long askedAt, long recheck) {
        confirmation = null;
        schedule(standing == Standing.SUPERSEDED ? earlier(askedAt, refreshAt) : refreshAt, askedAt + recheck);
    }

    private void schedule(long refreshAt, long confirmAt) {
        this.refreshAt = refreshAt;
        this.confirmAt = confirmAt;
        quietUntil = earlier(deadlines.freshUntil(), earlier(refreshAt, confirmAt));
    }

    private static long earlier(long a, long b) {
        return a - b < 0 ? a : b;
    }
}
