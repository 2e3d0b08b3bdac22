package dev.stampede.metrics;

import dev.stampede.core.NamedCache;
import dev.stampede.core.monitoring.CallOutcome;
import dev.stampede.spring.cache.StampedeCacheManager;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;

/** The meters that Spring Boot gives the caches of its own managers, for the dashboards that are built on them. */
public final class SpringCacheMeters {

    private SpringCacheMeters() {}

    /** Registers them for each of a manager's caches, now and as it is made. */
    public static void bind(StampedeCacheManager manager, MeterRegistry registry) {
        manager.watch(cache -> {
            Tags tags = Tags.of(
                    "cache", cache.name(), "name", cache.name(), "cache.manager", StampedeCacheManager.BEAN_NAME);
            FunctionCounter.builder("cache.gets", cache, each -> each.counts().calls() - loads(each))
                    .tags(tags.and("result", "hit"))
                    .register(registry);
            FunctionCounter.builder("cache.gets", cache, SpringCacheMeters::loads)
                    .tags(tags.and("result", "miss"))
                    .register(registry);
            Gauge.builder("cache.size", cache, NamedCache::size).tags(tags).register(registry);
        });
    }

    private static long loads(NamedCache cache) {
        return cache.counts().calls(CallOutcome.MISS) + cache.counts().calls(CallOutcome.BYPASS);
    }
}
