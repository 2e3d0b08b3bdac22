package dev.stampede.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stampede.core.SharedEntries.Lease;

/**
 * A lease, with a reading of both clocks by which local deadlines become Redis's.
 *
 * @param token tells the holder
 * @param grantedMicros Redis's time when it gave the lease
 * @param heardNanos the time source's when the reply had arrived, which is later
 */
record RedisLease(String digest, String token, LoadNumber version, long grantedMicros, long heardNanos)
        implements Lease {

    /** Returns a deadline on Redis's clock. It errs early, by the time that the reply took. */
    long toRedisMicros(long deadline) {
        return Math.max(0, grantedMicros + NANOSECONDS.toMicros(deadline - heardNanos) - 1);
    }
}
