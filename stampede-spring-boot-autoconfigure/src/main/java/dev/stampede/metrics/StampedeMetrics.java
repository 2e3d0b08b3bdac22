package dev.stampede.metrics;

import dev.stampede.core.Engine;
import dev.stampede.core.NamedCache;
import dev.stampede.core.monitoring.CallOutcome;
import dev.stampede.core.monitoring.Counts;
import dev.stampede.core.monitoring.Mismatches;
import dev.stampede.core.monitoring.MissReason;
import dev.stampede.core.store.MemoryBudget;
import dev.stampede.redis.RedisTier;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/**
 * The meters and observations of an engine, for the names that it has and those that it gets later. Counters and gauges
 * read the engine's own counts, so a hit never reaches Micrometer.
 */
public final class StampedeMetrics implements MeterBinder {

    private final Engine engine;
    private final Map<NamedCache, LoadObserver> observers = new ConcurrentHashMap<>();
    private final Set<MeterRegistry> bound = ConcurrentHashMap.newKeySet();
    private volatile ObservationRegistry observations = ObservationRegistry.NOOP;

    /** Creates metrics that cost the engine nothing until they get a registry. */
    public StampedeMetrics(Engine engine) {
        this.engine = engine;
    }

    /** Returns a filter against the timers that Micrometer makes of an observation: they would repeat ours. */
    public static MeterFilter withoutObservationTimers() {
        Set<String> names = Set.of(LoadObserver.OBSERVATION, LoadObserver.OBSERVATION + ".active");
        return MeterFilter.deny(id -> names.contains(id.getName()));
    }

    /** Puts an observation around each load from now on. */
    public void observeIn(ObservationRegistry registry) {
        observations = registry;
        engine.watch(this::observer);
    }

    /** Registers every series, unless this registry has them. Without Redis there is no {@code stampede.redis.*}. */
    @Override
    public void bindTo(MeterRegistry registry) {
        if (!bound.add(registry)) {
            return;
        }
        engine.watch(cache -> {
            bindCounters(cache, registry);
            bindGauges(cache, registry);
            bindMisses(cache, registry);
            observer(cache).timers.add(new Timers(cache.name(), registry));
        });
        Gauge.builder("stampede.memory.limit", engine.memory(), MemoryBudget::limit)
                .description("The most that the entries of all names may take in this JVM")
                .baseUnit(BaseUnits.BYTES)
                .register(registry);
        FunctionCounter.builder("stampede.tags.evictions", engine, Engine::tagEvictions)
                .description("Tags that this instance has evicted")
                .register(registry);
        FunctionCounter.builder("stampede.tags.overflows", engine, Engine::overflows)
                .description("Results that had too many tags and parts to follow one by one")
                .register(registry);
        if (engine.tier() instanceof RedisTier redis) {
            Gauge.builder("stampede.redis.log.age", engine, StampedeMetrics::logAge)
                    .description("How far back the eviction log in Redis reaches")
                    .baseUnit("seconds")
                    .register(registry);
            new RedisMeters(redis).bindTo(registry);
        }
    }

    private static double logAge(Engine engine) {
        Duration age = engine.remoteLogAge();
        return age == null ? Double.NaN : Math.max(0, age.toMillis()) / 1000.0;
    }

    private LoadObserver observer(NamedCache cache) {
        return observers.computeIfAbsent(cache, unobserved -> {
            LoadObserver observer = new LoadObserver(cache.name(), () -> observations);
            cache.counts().observe(observer);
            return observer;
        });
    }

    /** A name meets few of the reasons, so each gets its series when it first occurs. */
    private void bindMisses(NamedCache cache, MeterRegistry registry) {
        Consumer<MissReason> register =
                reason -> FunctionCounter.builder("stampede.misses", cache.counts(), counts -> counts.misses(reason))
                        .description("Calls, or keys of a batch, that ran the method, by why they did")
                        .tags("name", cache.name(), "reason", reason.tag())
                        .register(registry);
        observer(cache).missCounters.add(register);
        for (MissReason reason : MissReason.values()) {
            if (cache.counts().misses(reason) > 0) {
                register.accept(reason);
            }
        }
    }

    private static void bindCounters(NamedCache cache, MeterRegistry registry) {
        Tags name = Tags.of("name", cache.name());
        for (CallOutcome result : CallOutcome.values()) {
            FunctionCounter.builder("stampede.calls", cache.counts(), counts -> counts.calls(result))
                    .description("Calls, or keys of a batch, by how they got their value")
                    .tags(name.and("result", result.result(), "tier", result.tier()))
                    .register(registry);
        }
        FunctionCounter.builder("stampede.evictions", cache.counts(), Counts::evictions)
                .description("Keys, or whole names, that this instance has evicted")
                .tags(name)
                .register(registry);
        Map<String, ToDoubleFunction<Mismatches>> verdicts =
                Map.of("match", Mismatches::matches, "mismatch", Mismatches::count);
        verdicts.forEach((result, count) -> FunctionCounter.builder(
                        "stampede.verifications", cache.counts().verifications(), count)
                .description("Hits that were compared with the method's own result")
                .tags(name.and("result", result))
                .register(registry));
        FunctionCounter.builder("stampede.timeouts", cache.counts(), Counts::timeouts)
                .description("Calls whose wait ran out")
                .tags(name)
                .register(registry);
    }

    private static void bindGauges(NamedCache cache, MeterRegistry registry) {
        Tags name = Tags.of("name", cache.name());
        Gauge.builder("stampede.flights", cache.counts(), Counts::flights)
                .description("Keys that are being loaded or fetched")
                .tags(name)
                .register(registry);
        Gauge.builder("stampede.waiters", cache.counts(), Counts::waiters)
                .description("Calls that are waiting")
                .tags(name)
                .register(registry);
        Gauge.builder("stampede.entries", cache, NamedCache::size)
                .description("Entries in this JVM")
                .tags(name)
                .register(registry);
        Gauge.builder("stampede.memory", cache, NamedCache::memory)
                .description("Estimated size of the entries in this JVM")
                .baseUnit(BaseUnits.BYTES)
                .tags(name)
                .register(registry);
    }
}
