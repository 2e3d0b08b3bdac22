package dev.stampede.behaviour.history;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/** The methods of {@link Items}, with the lifetimes that they declare, in nanoseconds. */
enum Reader {
    LASTING(120_000, 0, 0, 0),
    LASTING_ASYNC(120_000, 0, 0, 0),
    LASTING_BATCH(120_000, 0, 0, 0),
    LOCAL(120_000, 0, 0, 0),
    BRIEF(250, 30, 0, 0),
    BRIEF_BATCH(250, 0, 0, 200),
    STALE(150, 0, 100, 300),
    STALE_ASYNC(150, 0, 100, 0),
    STALE_BATCH(150, 30, 100, 0);

    final long ttl;
    final long jitter;
    final long staleWhileRevalidate;
    final long staleIfError;

    Reader(long ttl, long jitter, long staleWhileRevalidate, long staleIfError) {
        this.ttl = MILLISECONDS.toNanos(ttl);
        this.jitter = MILLISECONDS.toNanos(jitter);
        this.staleWhileRevalidate = MILLISECONDS.toNanos(staleWhileRevalidate);
        this.staleIfError = MILLISECONDS.toNanos(staleIfError);
    }

    boolean isBatch() {
        return name().endsWith("BATCH");
    }

    /** Returns whether its entries outlive an episode, so that only an eviction ends them. */
    boolean lasts() {
        return ttl == LASTING.ttl;
    }
}
