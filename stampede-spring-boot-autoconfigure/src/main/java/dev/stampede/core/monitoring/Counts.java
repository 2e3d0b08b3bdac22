package dev.stampede.core.monitoring;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/** What has happened under one name, and what is happening now. */
@SuppressWarnings("EnumOrdinal") // The ordinal indexes an array in memory, and is never stored.
public final class Counts {

    private final String name;
    private final Map<CallOutcome, LongAdder> calls = new EnumMap<>(CallOutcome.class);
    private final AtomicLongArray misses = new AtomicLongArray(MissReason.values().length);
    private final LongAdder evictions = new LongAdder();
    private final LongAdder timeouts = new LongAdder();
    private final LongAdder flights = new LongAdder();
    private final LongAdder waiters = new LongAdder();

    private final Mismatches verifications;
    private volatile Observer observer = new Observer() {};

    /** Creates the counts of a name, all at zero. */
    public Counts(String name) {
        this.name = name;
        verifications = new Mismatches(name);
        for (CallOutcome outcome : CallOutcome.values()) {
            calls.put(outcome, new LongAdder());
        }
    }

    /** Returns the name. */
    public String name() {
        return name;
    }

    /** Returns what verifying its hits has found. */
    public Mismatches verifications() {
        return verifications;
    }

    /** Returns who is told of loads and waits. */
    public Observer observer() {
        return observer;
    }

    /** Sets who is told of loads and waits. */
    public void observe(Observer observer) {
        this.observer = observer;
    }

    /** Returns the counter of the calls with this outcome. */
    public LongAdder counter(CallOutcome outcome) {
        return Objects.requireNonNull(calls.get(outcome));
    }

    /** Counts the reason of keys that ran the method. */
    public void countMisses(MissReason reason, int keys) {
        if (keys > 0 && misses.getAndAdd(reason.ordinal(), keys) == 0) {
            observer.firstMiss(reason);
        }
    }

    /** Returns the number of keys that ran the method for a reason. */
    public long misses(MissReason reason) {
        return misses.get(reason.ordinal());
    }

    /** Counts the eviction of a key or of the whole name. */
    public void countEviction() {
        evictions.increment();
    }

    /** Counts a call whose wait ran out. */
    public void countTimeout() {
        timeouts.increment();
    }

    /** Counts flights that start or, with a negative change, end. */
    public void countFlights(int change) {
        flights.add(change);
    }

    /** Counts calls that start to wait or, with a negative change, stop. */
    public void countWaiters(int change) {
        waiters.add(change);
    }

    /** Returns the number of finished calls with this outcome. */
    public long calls(CallOutcome outcome) {
        return counter(outcome).sum();
    }

    /** Returns the number of all finished calls. */
    public long calls() {
        return calls.values().stream().mapToLong(LongAdder::sum).sum();
    }

    /** Returns the number of evictions that this instance has made; one for a whole name. */
    public long evictions() {
        return evictions.sum();
    }

    /** Returns the number of calls whose wait ran out. */
    public long timeouts() {
        return timeouts.sum();
    }

    /** Returns the number of keys that are being loaded or fetched for others to share. */
    public long flights() {
        return flights.sum();
    }

    /** Returns the number of calls that are waiting for another's load or for their turn. */
    public long waiters() {
        return waiters.sum();
    }
}
