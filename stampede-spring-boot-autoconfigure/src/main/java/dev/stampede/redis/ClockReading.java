package dev.stampede.redis;

import java.util.concurrent.TimeUnit;

/**
 * A reading of Redis's clock.
 *
 * @param redisMicros Redis's clock when a script ran
 * @param sent the time source before the script was sent, and {@code sentRealTime} the scheduler's clock
 */
record ClockReading(long redisMicros, long sent, long sentRealTime) {

    /** Turns a time on Redis's clock into a local one. It errs early, by the time that the script took to arrive. */
    long toLocal(long micros) {
        return sent + TimeUnit.MICROSECONDS.toNanos(micros - redisMicros);
    }
}
