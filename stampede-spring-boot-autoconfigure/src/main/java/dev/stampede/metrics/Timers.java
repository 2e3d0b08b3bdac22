package dev.stampede.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The timers of one name in one registry. */
final class Timers {

    /** Enough to chart a percentile, up to the default timeout. A percentile histogram would have seven times as many. */
    private static final Duration[] BUCKETS = LongStream.of(1, 5, 25, 100, 250, 500, 1_000, 2_500, 10_000, 30_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final Map<LoadOutcome, Timer> loads;
    private final Timer waits;

    Timers(String name, MeterRegistry registry) {
        loads = Arrays.stream(LoadOutcome.values())
                .collect(Collectors.toMap(
                        outcome -> outcome,
                        outcome -> timer("stampede.loads", "Runs of the method", name)
                                .tag("outcome", outcome.tag())
                                .register(registry)));
        waits = timer("stampede.waits", "Waits for another call's load, or for a turn to load", name)
                .register(registry);
    }

    void loaded(LoadOutcome outcome, long nanos) {
        Objects.requireNonNull(loads.get(outcome)).record(nanos, TimeUnit.NANOSECONDS);
    }

    void waited(long nanos) {
        waits.record(nanos, TimeUnit.NANOSECONDS);
    }

    private static Timer.Builder timer(String meter, String description, String name) {
        return Timer.builder(meter).description(description).tag("name", name).serviceLevelObjectives(BUCKETS);
    }
}
