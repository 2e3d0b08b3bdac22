package dev.stampede.spring.settings;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the configuration says about Spring's own cache annotations.
 *
 * @param enabled whether Stampede serves them, and is the {@code CacheManager}
 * @param switchedOff whether it would serve them, but for {@code spring.cache.type=none}
 * @param coalesce whether the misses of the methods that stay with Spring are coalesced
 * @param ttl the lifetime of a cache that Stampede's own settings give none
 * @param cacheNames the caches that exist from the start, beside those that annotations name
 */
public record SpringCacheSettings(
        boolean enabled,
        boolean switchedOff,
        boolean coalesce,
        @Nullable Duration ttl,
        List<String> cacheNames) {

    /** The annotations stay with Spring. */
    public static final SpringCacheSettings OFF = new SpringCacheSettings(false, false, false, null, List.of());
}
