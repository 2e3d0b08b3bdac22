package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** The periods that several classes share, in nanoseconds on the {@link IoThread}'s clock. */
final class Timing {

    /** The time between two checks of a connection that works, and between two attempts to open one. */
    static final long BEAT = SECONDS.toNanos(1);

    /** The time between two checks of a connection that is in doubt. */
    static final long SHORT_BEAT = MILLISECONDS.toNanos(100);

    private Timing() {}

    /** Returns the silence after which a connection is given up, and with it the background work that waits on it. */
    static long patience(Duration timeout) {
        return Math.max(SECONDS.toNanos(3), 2 * timeout.toNanos());
    }

    static Duration tick(Duration timeout) {
        return Collections.min(
                List.of(Duration.ofMillis(25), timeout.dividedBy(10).plusMillis(1)));
    }
}
