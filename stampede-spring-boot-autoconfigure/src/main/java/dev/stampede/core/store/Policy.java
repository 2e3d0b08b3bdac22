package dev.stampede.core.store;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The effective settings of one method.
 *
 * @param ttl null if it comes from each result
 * @param emptyTtl null if empty results live as others do
 * @param followNested whether a result is evicted, and expires, with the coalesced calls that it was built from
 * @param replicaLag for how long after an eviction a load may still read the old data
 */
public record Policy(
        @Nullable Duration ttl,
        Jitter jitter,
        @Nullable Duration emptyTtl,
        Duration staleWhileRevalidate,
        Duration staleIfError,
        List<Class<? extends Throwable>> staleOn,
        Duration timeout,
        boolean refreshAhead,
        boolean backgroundRefresh,
        boolean copy,
        boolean distributed,
        boolean followNested,
        Duration replicaLag,
        Verification verify) {

    /** Longer durations count as this, so that sums of nanoseconds cannot overflow. */
    private static final Duration FOREVER = Duration.ofDays(30 * 365);

    /** The most that a lifetime is moved at random: a fixed time, or a share of the lifetime. One of them is zero. */
    public record Jitter(Duration fixed, double share) {

        /** No jitter. */
        public static final Jitter NONE = new Jitter(Duration.ZERO, 0);
    }

    /**
     * Which hits are compared with the method's own result.
     *
     * @param share the share of the hits, from 0 to 1
     * @param strict whether a hit is verified before it is returned, and a difference fails the call
     */
    public record Verification(double share, boolean strict) {

        /** No hit is verified. */
        public static final Verification NONE = new Verification(0, false);

        /** Every hit is verified before it is returned. */
        public static final Verification STRICT = new Verification(1, true);
    }

    /** Returns whether any result outlives its flight. */
    public boolean stores() {
        return ttl == null || !ttl.isZero() || (emptyTtl != null && !emptyTtl.isZero());
    }

    /** Returns for how many nanoseconds a result, empty or not, is fresh at most. A computed ttl has no bound. */
    public long longestTtl(boolean empty) {
        Duration declared = empty && emptyTtl != null ? emptyTtl : ttl;
        return declared == null ? Long.MAX_VALUE : nanos(declared) + spread(nanos(declared));
    }

    /** Returns whether a worker, rather than a caller, refreshes an entry. */
    public boolean refreshesInBackground() {
        return backgroundRefresh && !staleWhileRevalidate.isZero();
    }

    /** Returns whether {@code staleIfError} covers a failure. */
    public boolean covers(Throwable failure) {
        return staleOn.stream().anyMatch(type -> type.isInstance(failure));
    }

    /** Returns what a result's own content says of how long other results may live, if they are built from it. */
    public Lifetime limitOf(LoadResult result, long now) {
        if (!result.keep()) {
            return Lifetime.BRIEF;
        } else if (result.empty() && emptyTtl != null) {
            return emptyTtl.isZero() && stores() ? Lifetime.BRIEF : Lifetime.of(emptyTtl, staleWhileRevalidate);
        } else if (ttl != null) {
            return Lifetime.UNLIMITED;
        }
        Duration left = result.ttl();
        return left == null ? Lifetime.BRIEF : Lifetime.until(left.isNegative() ? now : now + nanos(left));
    }

    /** Fixes the deadlines of a result that has no parts, or returns null if it is not to be stored. */
    public @Nullable Deadlines deadlines(LoadResult result, long now, long loadTime) {
        return deadlines(result, now, loadTime, Lifetime.UNLIMITED);
    }

    /** Fixes the deadlines of a result whose load has just ended, or returns null if it is not to be stored. */
    public @Nullable Deadlines deadlines(LoadResult result, long now, long loadTime, Lifetime ofParts) {
        boolean livesAsEmpty = result.empty() && emptyTtl != null;
        Duration declared = livesAsEmpty ? emptyTtl : ttl != null ? ttl : result.ttl();
        if (!result.keep() || declared == null || declared.isNegative() || declared.isZero()) {
            return null;
        }
        long life = nanos(declared);
        long spread = spread(life);
        if (livesAsEmpty && jitter.share() == 0) {
            // A jitter that suits minutes of ttl would swamp seconds of emptyTtl.
            spread = ttl == null || ttl.isZero() ? Math.min(spread, life) : scale(spread, life, nanos(ttl));
        }
        boolean fromResult = ttl == null && !livesAsEmpty;
        long freshUntil = now + life + (fromResult ? -draw(Math.min(spread, life / 2)) : draw(spread));
        long ahead = refreshAhead ? Math.min(3 * loadTime, life / 10) : 0;
        Deadlines own = new Deadlines(
                freshUntil - ahead,
                freshUntil,
                freshUntil + nanos(staleWhileRevalidate),
                freshUntil + nanos(staleIfError));
        return ofParts.apply(own, now, life).handingOn(ofParts.and(limitOf(result, now)));
    }

    /** Returns a duration in nanoseconds, of which a few can be added without overflow. */
    public static long nanos(Duration duration) {
        return bounded(duration).toNanos();
    }

    private long spread(long life) {
        return nanos(jitter.fixed()) + (long) (life * Math.min(1, jitter.share()));
    }

    private static Duration bounded(Duration duration) {
        return duration.compareTo(FOREVER) > 0 ? FOREVER : duration;
    }

    private static long scale(long spread, long life, long usualLife) {
        return life < usualLife ? (long) ((double) spread * life / usualLife) : spread;
    }

    private static long draw(long most) {
        return most == 0 ? 0 : ThreadLocalRandom.current().nextLong(most + 1);
    }
}
