package dev.stampede.core.store;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.DependencyIds;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.invalidation.Stamp;
import dev.stampede.value.copy.Snapshot;
import java.util.concurrent.TimeUnit;

/** A stored value: what it depends on, and when it needs a refresh. Its monitor guards the back-off. */
public final class Entry {

    /** The estimated bytes around a key and a value: the entry, its deadlines, its dependencies and Caffeine's node. */
    private static final int OVERHEAD = 240;

    private static final long FIRST_BACKOFF = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LONGEST_BACKOFF = TimeUnit.SECONDS.toNanos(10);

    public final Snapshot snapshot;
    public final Deadlines deadlines;
    public final Dependencies dependencies;

    /** The number that the remote tier gave the load, or 0. */
    public final long version;

    /** Orders the entries of a key by the start of their loads. */
    public final long order;

    /** When its load began or, if it comes from the remote tier, when this instance asked for it. */
    public final long loadedAt;

    final int weight;

    private final long keyId;

    /** Before this time the entry is fresh and needs no refresh. It is the only deadline that a hit reads. */
    private volatile long plainHitUntil;

    /** The position of the eviction log up to which the entry is known to be valid. Any reader may move it. */
    private volatile long validAt;

    private volatile long refreshAt;

    /** Whether the last refresh failed in a way that {@code staleIfError} covers. */
    private volatile boolean serveStaleOnError;

    private int failures;

    /** Creates an entry for a result whose load began at {@code stamp}. */
    public Entry(
            CacheKey key,
            Snapshot snapshot,
            Deadlines deadlines,
            Dependencies dependencies,
            Stamp stamp,
            long order,
            long version) {
        this.snapshot = snapshot;
        this.deadlines = deadlines;
        this.dependencies = dependencies;
        this.order = order;
        this.version = version;
        keyId = key.id();
        loadedAt = stamp.time();
        validAt = stamp.local();
        long bytes = OVERHEAD + key.weight() + snapshot.weight() + (long) Long.BYTES * dependencies.size();
        weight = (int) Math.min(Integer.MAX_VALUE, bytes);
        scheduleRefresh(deadlines.refreshAt());
    }

    /** Returns whether the entry is fresh and needs no refresh. */
    public boolean isPlainHit(long now) {
        return now - plainHitUntil < 0;
    }

    /** Returns whether the entry has not expired. */
    public boolean isFresh(long now) {
        return now - deadlines.freshUntil() < 0;
    }

    /** Returns whether the entry is past every deadline. */
    public boolean isDead(long now) {
        return now - deadlines.end() >= 0;
    }

    /** Returns whether a caller may have this value without waiting for a load. */
    public boolean isServable(long now) {
        return now - deadlines.staleUntil() < 0 || (serveStaleOnError && now - deadlines.fallbackUntil() < 0);
    }

    /** Returns whether a caller may have this value in place of a failure, which {@code staleIfError} may cover. */
    public boolean standsIn(long now, boolean covered) {
        return covered ? !isDead(now) : now - deadlines.staleUntil() < 0;
    }

    /** Returns whether a caller should load a newer value. */
    public boolean needsRefresh(long now) {
        return now - refreshAt >= 0;
    }

    /** Puts off the next refresh after a failure, by twice as long each time. No deadline moves. */
    public synchronized void backOff(long now, boolean covered) {
        serveStaleOnError = covered;
        scheduleRefresh(now + Math.min(LONGEST_BACKOFF, FIRST_BACKOFF << Math.min(failures++, 16)));
    }

    /** Returns the position of the eviction log up to which the entry is known to have been valid. */
    public long validAt() {
        return validAt;
    }

    /** Returns whether nothing that the entry depends on has been evicted since its load began. */
    boolean isValid(EvictionLog log) {
        return validAt == log.position() || checkAgainst(log);
    }

    private boolean checkAgainst(EvictionLog log) {
        long checked = validAt;
        long position = log.position();
        if (log.evictedAfter(checked, DependencyIds.refreshOf(keyId)) || log.evictedAfter(checked, dependencies)) {
            return false;
        }
        validAt = position;
        return true;
    }

    private void scheduleRefresh(long time) {
        refreshAt = time;
        plainHitUntil = time - deadlines.freshUntil() < 0 ? time : deadlines.freshUntil();
    }
}
