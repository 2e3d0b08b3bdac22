package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Knows the sends that are under way, and ends them if the {@link IoThread}, which keeps their deadlines, is stuck. It
 * runs on the thread of Lettuce's timer, and any thread may call it.
 */
final class Watchdog {

    private static final long PERIOD = MILLISECONDS.toNanos(100);

    /** The most that one check counts for, so that a pause of the whole JVM is not taken for a stuck thread. */
    private static final long LONGEST_STEP = 2 * PERIOD;

    /** Added to the timeout, so that a thread which is busy with a large batch is not taken for a stuck one. */
    private static final long GRACE = SECONDS.toNanos(1);

    private final IoThread io;
    private final Health health;
    private final long limit;
    private final Set<Exchange> underWay = ConcurrentHashMap.newKeySet();
    private volatile boolean stuck;

    /** What the last check saw: the real time, the I/O thread's clock, and for how long that clock has stood still. */
    private long checkedAt = System.nanoTime();

    private long clock;
    private long stillFor;

    Watchdog(IoThread io, Health health, Duration timeout) {
        this.io = io;
        this.health = health;
        this.limit = timeout.toNanos() + GRACE;
    }

    /** Checks the thread from now on, until its timer stops. */
    void start() {
        io.resources().timer().newTimeout(due -> check(), PERIOD, NANOSECONDS);
    }

    boolean isStuck() {
        return stuck;
    }

    boolean isIdle() {
        return underWay.isEmpty();
    }

    /** Watches a send until it ends. While the thread is stuck, that is at once. */
    void watch(Exchange exchange) {
        underWay.add(exchange);
        if (stuck) {
            abandon(exchange);
        }
    }

    void forget(Exchange exchange) {
        underWay.remove(exchange);
    }

    void abandonAll() {
        underWay.forEach(this::abandon);
    }

    private void abandon(Exchange exchange) {
        exchange.abandon();
        forget(exchange);
    }

    private void check() {
        if (io.isClosed()) {
            return;
        }
        start();
        long now = System.nanoTime();
        stillFor = io.now() == clock ? stillFor + Math.min(now - checkedAt, LONGEST_STEP) : 0;
        clock = io.now();
        checkedAt = now;
        boolean wasStuck = stuck;
        stuck = stillFor >= limit;
        if (stuck && !wasStuck) {
            abandonAll();
            health.stuck(io.stackTrace());
        }
    }
}
