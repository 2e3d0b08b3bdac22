package dev.stampede.redis;

import java.time.Duration;
import java.util.List;

/**
 * The {@code stampede.redis} settings.
 *
 * @param namespace instances share entries if they share this
 * @param timeout the longest wait for one step
 * @param lease how long a lease outlives a holder that has died
 * @param recheck how long a local copy is served before it is confirmed
 * @param maxValueSize in bytes; a larger value stays local
 * @param trustedPackages where the classes of values may come from
 */
public record RedisSettings(
        String namespace,
        Duration timeout,
        Duration lease,
        Duration recheck,
        int maxValueSize,
        List<String> trustedPackages) {

    public RedisSettings {
        trustedPackages = List.copyOf(trustedPackages);
    }
}
