package dev.stampede.testing;

import dev.stampede.core.store.Policy;
import java.time.Duration;
import java.util.List;

/** Settings for the tests that use the engine without Spring. */
public final class Policies {

    private Policies() {}

    public static Policy of(Duration ttl, Duration staleWhileRevalidate, Duration timeout, boolean distributed) {
        return new Policy(
                ttl,
                Policy.Jitter.NONE,
                null,
                staleWhileRevalidate,
                Duration.ZERO,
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
