package dev.stampede.testing;

import dev.stampede.core.store.Policy;
import dev.stampede.core.store.Policy.Verification;
import java.time.Duration;
import java.util.List;

/** Settings for the tests that use the engine without Spring. */
public final class Policies {

    private Policies() {}

    public static Policy of(Duration ttl, Duration staleWhileRevalidate, Duration timeout, boolean distributed) {
        return of(ttl, staleWhileRevalidate, timeout, distributed, Verification.NONE);
    }

    public static Policy of(
            Duration ttl, Duration staleWhileRevalidate, Duration timeout, boolean distributed, Verification verify) {
        return of(ttl, staleWhileRevalidate, Duration.ZERO, timeout, distributed, verify);
    }

    /** Returns settings that allow any stale or fallback window that a test gives a value. */
    public static Policy withLongWindows(Duration timeout) {
        Duration day = Duration.ofDays(1);
        return of(day, day, day, timeout, true, Verification.NONE);
    }

    private static Policy of(
            Duration ttl,
            Duration staleWhileRevalidate,
            Duration staleIfError,
            Duration timeout,
            boolean distributed,
            Verification verify) {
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
                verify);
    }
}
