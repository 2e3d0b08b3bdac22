package dev.stampede.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The timers of one name in one registry. */
final class Timers {

    /** Enough to chart a percentile, up to the default timeout. A percentile histogram would have seven times as many. */
    private static final Duration[] BUCKETS = LongStream.of(1, 5, 25, 100, 250, 500, 1_000, 2_500, 10_000, 30_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    /** The registries that have histograms. Any other makes each bucket a gauge, which is 40 more meters for a name. */
    private static final List<String> WITH_HISTOGRAMS =
            List.of("io.micrometer.prometheus", "io.micrometer.registry.otlp");

    private final Map<LoadOutcome, Timer> loads = new EnumMap<>(LoadOutcome.class);
    private final Timer waits;

    Timers(String name, MeterRegistry registry) {
        boolean buckets = hasHistograms(registry);
        for (LoadOutcome outcome : LoadOutcome.values()) {
            loads.put(
                    outcome,
                    timer("stampede.loads", "Runs of the method", name, buckets)
                            .tag("outcome", outcome.tag())
                            .register(registry));
        }
        waits = timer("stampede.waits", "Waits for another call's load, or for a turn to load", name, buckets)
                .register(registry);
    }

    void loaded(LoadOutcome outcome, long nanos) {
        Objects.requireNonNull(loads.get(outcome)).record(nanos, TimeUnit.NANOSECONDS);
    }

    void waited(long nanos) {
        waits.record(nanos, TimeUnit.NANOSECONDS);
    }

    private static boolean hasHistograms(MeterRegistry registry) {
        return registry instanceof CompositeMeterRegistry composite
                ? composite.getRegistries().stream().anyMatch(Timers::hasHistograms)
                : Stream.<Class<?>>iterate(registry.getClass(), Objects::nonNull, Class::getSuperclass)
                        .anyMatch(type -> WITH_HISTOGRAMS.stream().anyMatch(type.getName()::startsWith));
    }

    private static Timer.Builder timer(String meter, String description, String name, boolean buckets) {
        Timer.Builder timer = Timer.builder(meter).description(description).tag("name", name);
        return buckets ? timer.serviceLevelObjectives(BUCKETS) : timer;
    }
}
