package dev.stampede.autoconfigure;

import dev.stampede.spring.settings.CacheSettings;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code stampede.*} properties. Durations and sizes are bound as text, so that one without a unit can be refused.
 * {@link SettingsReader} reads the defaults and the caches, and with {@link Enabled} it reports what cannot be bound.
 *
 * @param enabled Whether annotated methods are coalesced. If not, every call runs its method.
 * @param maxMemory The estimated size of the local entries of all names together: a size, or a share of the heap.
 * @param defaults Settings for whatever an annotation leaves unset.
 * @param caches Settings by cache name, which override the annotations.
 * @param redis Sharing across instances.
 * @param springCache Serving Spring's own cache annotations.
 */
@ConfigurationProperties(value = "stampede", ignoreInvalidFields = true)
record StampedeProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("20%") String maxMemory,
        @DefaultValue @NestedConfigurationProperty CacheSettings defaults,
        @DefaultValue Map<String, CacheSettings> caches,
        @DefaultValue Redis redis,
        @DefaultValue SpringCache springCache) {

    /**
     * Serving Spring's own cache annotations.
     *
     * @param enabled Whether Stampede runs Cacheable, CachePut and CacheEvict methods, and is the CacheManager.
     * @param coalesce Whether concurrent misses of a Cacheable method load once, in the caches that the application has.
     */
    record SpringCache(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("false") boolean coalesce) {}

    /**
     * Sharing across instances.
     *
     * @param enabled Whether instances share values and leases through the spring.data.redis connection.
     * @param namespace What keeps this application's keys apart from others. By default spring.application.name.
     * @param timeout How long Redis may be silent before a call goes on without it.
     * @param lease How long a lease outlives a holder that has died. At most a third of a method's timeout is used.
     * @param recheck The longest that an instance serves its local entries without reading the eviction log.
     * @param logSize The number of evictions that the log in Redis keeps.
     * @param maxValueSize The largest encoded value that goes to Redis. Larger ones stay local.
     * @param trustedPackages Packages, beside the application's own, whose classes may be read from Redis.
     */
    record Redis(
            @DefaultValue("false") boolean enabled,
            @Nullable String namespace,
            @DefaultValue("250ms") String timeout,
            @DefaultValue("3s") String lease,
            @DefaultValue("2s") String recheck,
            @DefaultValue("100000") String logSize,
            @DefaultValue("4MB") String maxValueSize,
            @DefaultValue List<String> trustedPackages) {}
}
