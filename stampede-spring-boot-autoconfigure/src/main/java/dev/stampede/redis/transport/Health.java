package dev.stampede.redis.transport;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.core.NestedExceptionUtils;

/** Counts what goes wrong, and logs each outage once. Any thread may read the counts. */
final class Health {

    private static final Log LOG = LogFactory.getLog(Health.class.getPackageName());

    /** Refusals that are closer together than this are one episode. */
    private static final long EPISODE_NANOS = Duration.ofMinutes(1).toNanos();

    private final LongAdder errors = new LongAdder();
    private final LongAdder outages = new LongAdder();
    private final LongAdder droppedKeys = new LongAdder();
    private final AtomicBoolean warnedOfUnreadable = new AtomicBoolean();
    private boolean lost;
    private long lastRefusal = System.nanoTime() - EPISODE_NANOS;

    RedisStatus status(List<MasterState> states) {
        int up = Collections.frequency(states, MasterState.UP);
        int slow = Collections.frequency(states, MasterState.SLOW);
        String state = slow > 0 ? "slow" : "down";
        if (up > 0) {
            state = up == states.size() ? "up" : "partial";
        }
        return new RedisStatus(state, states.size(), up, slow, outages.sum(), errors.sum(), droppedKeys.sum());
    }

    void countError() {
        errors.increment();
    }

    void countDroppedKeys(long keys) {
        droppedKeys.add(keys);
    }

    /** An outage lasts from the first master that calls skip until they use all of them again. */
    void lost(String address, Throwable cause) {
        if (!lost) {
            lost = true;
            outages.increment();
            LOG.warn("Redis is unavailable at " + address + ", so each instance loads the keys there for itself until"
                    + " it is back: " + describe(cause));
        }
    }

    void recovered() {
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

    /** Any thread may call this. */
    void unreadable(Throwable failure) {
        countError();
        if (!warnedOfUnreadable.getAndSet(true)) {
            LOG.warn("Redis gave a reply that Stampede cannot read, so such steps go on without it. Check that the"
                    + " server is one that the manual lists: " + describe(failure));
        }
    }

    /** Any thread may call this. */
    void stuck(StackTraceElement[] where) {
        countError();
        outages.increment();
        Throwable trace = new Throwable("The thread is here");
        trace.setStackTrace(where);
        LOG.warn("Stampede's thread for Redis is stuck, so calls go on without Redis until it runs again", trace);
    }

    void subscriptionRefused(String channel) {
        LOG.warn("Redis refuses a subscription to " + channel + ", so waiters poll and evictions take up to"
                + " stampede.redis.recheck to arrive. Allow SUBSCRIBE and that channel in the ACL.");
    }

    /** Leaves out the arguments that Redis quotes when it does not know a command. */
    private static String describe(Throwable failure) {
        return NestedExceptionUtils.getMostSpecificCause(failure).toString().replaceFirst("(?s), with args.*", "");
    }
}
