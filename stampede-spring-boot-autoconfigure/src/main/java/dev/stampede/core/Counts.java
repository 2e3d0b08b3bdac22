package dev.stampede.core;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;

/** What has happened under one name, and what is happening now. */
public final class Counts {

    final LongAdder evictions = new LongAdder();
    final LongAdder timeouts = new LongAdder();
    final LongAdder flights = new LongAdder();
    final LongAdder waiters = new LongAdder();
    private final Map<CallResult, LongAdder> calls = new EnumMap<>(CallResult.class);

    Counts() {
        for (CallResult result : CallResult.values()) {
            calls.put(result, new LongAdder());
        }
    }

    LongAdder counter(CallResult result) {
        return Objects.requireNonNull(calls.get(result));
    }

    /** Returns the number of finished calls with this result. */
    public long calls(CallResult result) {
        return counter(result).sum();
    }

    /** Returns the number of evictions that this instance has made; one for a whole name. */
    public long evictions() {
        return evictions.sum();
    }

    /** Returns the number of calls whose wait ran out. */
    public long timeouts() {
        return timeouts.sum();
    }

    /** Returns the number of flights that have not ended. */
    public long flights() {
        return flights.sum();
    }

    /** Returns the number of calls that are waiting for another's load or for their turn. */
    public long waiters() {
        return waiters.sum();
    }
}
