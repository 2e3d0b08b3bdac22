package dev.stampede.core.store;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The longest that a result lets other results live, if they are built from it. Times are in nanoseconds.
 *
 * @param ttl for how long they are fresh, counted from their own loads
 * @param staleTtl for how long they are served at all, unless a load fails; never less than {@code ttl}
 * @param end the time from which they are of no use, if a result has named one
 */
public record Lifetime(long ttl, long staleTtl, @Nullable Long end) {

    /** The lifetime that limits nothing. */
    public static final Lifetime UNLIMITED = new Lifetime(Long.MAX_VALUE, Long.MAX_VALUE, null);

    /** The lifetime of a failure, and of a value that is stale or was not fit to be stored. */
    public static final Lifetime BRIEF = new Lifetime(TimeUnit.SECONDS.toNanos(1), TimeUnit.SECONDS.toNanos(1), null);

    /** Returns a declared lifetime. A method with a {@code ttl} of zero only coalesces, and so declares none. */
    public static Lifetime of(@Nullable Duration ttl, Duration staleWhileRevalidate) {
        return ttl == null || ttl.isZero()
                ? UNLIMITED
                : new Lifetime(Policy.nanos(ttl), Policy.nanos(ttl) + Policy.nanos(staleWhileRevalidate), null);
    }

    /** Returns the lifetime that ends at a time. */
    public static Lifetime until(long end) {
        return new Lifetime(Long.MAX_VALUE, Long.MAX_VALUE, end);
    }

    /** Returns the lifetime that keeps to both. */
    public Lifetime and(Lifetime other) {
        if (isWithin(other)) {
            return this;
        }
        return other.isWithin(this)
                ? other
                : new Lifetime(
                        Math.min(ttl, other.ttl), Math.min(staleTtl, other.staleTtl), endsBy(other) ? end : other.end);
    }

    /**
     * Brings a result's deadlines within this lifetime, which they then hand on.
     *
     * @param ownTtl the {@code ttl} that they were fixed from. If it is no longer than this one, its jitter stays.
     */
    public Deadlines apply(Deadlines own, long loadEnd, long ownTtl) {
        long fresh = own.freshUntil() - loadEnd;
        long ahead = own.freshUntil() - own.refreshAt();
        Deadlines limited = ttl >= ownTtl || ttl >= fresh
                ? own
                : new Deadlines(
                        loadEnd + ttl - Math.min(ahead, ttl / 10),
                        loadEnd + ttl,
                        loadEnd + Math.min(staleTtl, ttl + (own.staleUntil() - own.freshUntil())),
                        loadEnd + ttl + (own.fallbackUntil() - own.freshUntil()));
        return (end == null ? limited : limited.endingBy(end)).handingOn(this);
    }

    private boolean isWithin(Lifetime other) {
        return ttl <= other.ttl && staleTtl <= other.staleTtl && endsBy(other);
    }

    private boolean endsBy(Lifetime other) {
        return other.end == null || (end != null && end - other.end <= 0);
    }
}
