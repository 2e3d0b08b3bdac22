package dev.stampede.redis.transport;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.core.NestedExceptionUtils;

/** Counts failures, and logs each outage once. Any thread may count; only the {@link ConnectionMonitor}'s does the rest. */
final class Health {

    private static final Log LOG = LogFactory.getLog(RedisClient.class);

    /** Refusals that are closer together than this are one episode. */
    private static final long EPISODE_NANOS = Duration.ofMinutes(1).toNanos();

    private final LongAdder errors = new LongAdder();
    private boolean lost;
    private long lastRefusal = System.nanoTime() - EPISODE_NANOS;

    long errors() {
        return errors.sum();
    }

    void countError() {
        errors.increment();
    }

    void lost(Throwable cause) {
        countError();
        if (!lost) {
            lost = true;
            LOG.warn("Redis is unavailable, so each instance loads for itself until it is back: " + describe(cause));
        }
    }

    void connected() {
        if (lost) {
            lost = false;
            LOG.info("Redis is back, and instances share their loads again");
        }
    }

    void refused(Reply reply) {
        long now = System.nanoTime();
        if (now - lastRefusal >= EPISODE_NANOS) {
            LOG.warn("Redis refuses some steps, so each instance loads those keys for itself: "
                    + describe(Objects.requireNonNull(reply.failure())));
        }
        lastRefusal = now;
    }

    /** Leaves out the arguments that Redis quotes when it does not know a command. */
    private static String describe(Throwable failure) {
        return NestedExceptionUtils.getMostSpecificCause(failure).toString().replaceFirst("(?s), with args.*", "");
    }
}
