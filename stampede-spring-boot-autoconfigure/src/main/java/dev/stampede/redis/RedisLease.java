package dev.stampede.redis;

import dev.stampede.core.remote.RemoteRegion.Ask;
import dev.stampede.core.remote.RemoteRegion.Lease;
import java.util.concurrent.TimeUnit;

/**
 * A lease, with a reading of both clocks by which local deadlines become Redis's.
 *
 * @param token tells the holder
 * @param generation the name's, which ends when the name is evicted
 * @param epoch the hash's, which ends when the hash is deleted or lost
 * @param grantedMicros Redis's time when it gave the lease
 * @param heardNanos the time source's when the reply had arrived, which is later
 */
record RedisLease(Ask ask, String token, long generation, long epoch, long version, long grantedMicros, long heardNanos)
        implements Lease {

    /** Returns a deadline on Redis's clock. It errs early, by the time that the reply took. */
    long toRedisMicros(long deadline) {
        return Math.max(0, grantedMicros + TimeUnit.NANOSECONDS.toMicros(deadline - heardNanos) - 1);
    }
}
