package dev.stampede.redis;

import java.time.Duration;
import java.util.List;

/**
 * The {@code stampede.redis} settings.
 *
 * @param namespace instances share entries if they share this
 * @param timeout the longest wait for one step
 * @param lease how long a lease outlives a holder that has died
 * @param recheck the longest that local entries are served without reading the eviction log
 * @param logSize the number of evictions that the log keeps
 * @param maxValueSize in bytes; a larger value stays local
 * @param trustedPackages where the classes of values may come from
 */
public record RedisSettings(
        String namespace,
        Duration timeout,
        Duration lease,
        Duration recheck,
        int logSize,
        int maxValueSize,
        List<String> trustedPackages) {

    public RedisSettings {
        trustedPackages = List.copyOf(trustedPackages);
    }
}
