package dev.stampede.testing;

import dev.stampede.core.store.Policy;
import java.time.Duration;
import java.util.List;

/** Settings for the tests that use the engine without Spring. */
public final class Policies {

    private Policies() {}

    public static Policy of(Duration ttl, Duration staleWhileRevalidate, Duration timeout, boolean distributed) {
        return of(ttl, staleWhileRevalidate, Duration.ZERO, timeout, distributed);
    }

    /** Returns settings that allow any stale or fallback window that a test gives a value. */
    public static Policy withLongWindows(Duration timeout) {
        Duration day = Duration.ofDays(1);
        return of(day, day, day, timeout, true);
    }

    private static Policy of(
            Duration ttl, Duration staleWhileRevalidate, Duration staleIfError, Duration timeout, boolean distributed) {
        return new Policy(
                ttl,
                Policy.Jitter.NONE,
                null,
                staleWhileRevalidate,
                staleIfError,
                List.of(),
                timeout,
                true,
                true,
                true,
                distributed,
                true,
                Duration.ZERO,
                Policy.Verification.NONE);
    }
}
