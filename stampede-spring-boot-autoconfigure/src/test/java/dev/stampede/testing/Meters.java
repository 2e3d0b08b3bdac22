package dev.stampede.testing;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.search.RequiredSearch;

/** The meters of one name, as an operator reads them. Asking for a series that does not exist fails. */
public record Meters(MeterRegistry registry, String name) {

    /** Returns the number of calls with a value of the {@code result} tag, from any tier. */
    public long calls(String result) {
        return sum(find("stampede.calls").tag("result", result));
    }

    public long calls(String result, String tier) {
        return sum(find("stampede.calls").tags("result", result, "tier", tier));
    }

    public long timeouts() {
        return sum(find("stampede.timeouts"));
    }

    public long evictions() {
        return sum(find("stampede.evictions"));
    }

    public long matches() {
        return sum(find("stampede.verifications").tag("result", "match"));
    }

    public long mismatches() {
        return sum(find("stampede.verifications").tag("result", "mismatch"));
    }

    public long flights() {
        return gauge("stampede.flights");
    }

    public long waiters() {
        return gauge("stampede.waiters");
    }

    public long entries() {
        return gauge("stampede.entries");
    }

    public long memory() {
        return gauge("stampede.memory");
    }

    private RequiredSearch find(String meter) {
        return registry.get(meter).tag("name", name);
    }

    private long gauge(String meter) {
        return (long) find(meter).gauge().value();
    }

    private static long sum(RequiredSearch counters) {
        return (long) counters.functionCounters().stream()
                .mapToDouble(FunctionCounter::count)
                .sum();
    }
}
