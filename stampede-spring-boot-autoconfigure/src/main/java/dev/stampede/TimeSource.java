package dev.stampede;

import java.time.Instant;

/**
 * The clock by which entries age. Declare a bean of this type to test lifetimes without sleeping. Waits, and entries in
 * Redis, keep to real time.
 */
@FunctionalInterface
public interface TimeSource {

    /** Returns nanoseconds since an arbitrary origin, as {@link System#nanoTime} does. */
    long nanoTime();

    /** Returns the wall-clock time, which only a {@code ttl} that gives an {@code Instant} is compared with. */
    default Instant instant() {
        return Instant.now();
    }
}
