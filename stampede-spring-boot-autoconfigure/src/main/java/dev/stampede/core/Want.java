package dev.stampede.core;

import dev.stampede.core.SharedEntries.Lease;
import dev.stampede.core.SharedEntries.Takes;
import dev.stampede.core.SharedEntries.Version;
import org.jspecify.annotations.Nullable;

/** One key of a call that is not a plain hit. Only the call's own job touches it. */
final class Want {

    private static final Object NO_KEY = new Object();

    final Object key;
    final int position;

    /** What the key counts as if the call ends now. */
    CallResult result = CallResult.JOINED_LOCAL;

    boolean done;

    @Nullable
    Object value;

    @Nullable
    Throwable failure;

    /** The flight that it leads, until that ends. */
    @Nullable
    Flight flight;

    /** Whether one flight has ended without a value for it. Every later one began after the call did. */
    boolean retried;

    /** Whether it must run the method for itself alone, with no look at any tier. */
    boolean alone;

    /** Its side of the lease protocol, while it leads. */
    Takes takes = Takes.FRESH;

    @Nullable
    Version rejected;

    @Nullable
    Lease lease;

    Want(Object key, int position) {
        this.key = key;
        this.position = position;
    }

    /** Returns a want that runs the method for itself alone, and so needs no key. */
    static Want alone(int position) {
        Want want = new Want(NO_KEY, position);
        want.alone = true;
        return want;
    }

    void succeed(@Nullable Object value) {
        this.value = value;
        done = true;
    }

    void fail(Throwable failure) {
        this.failure = failure;
        done = true;
    }

    /** Ends with a failure, or with the old value if that still stands and may stand in. */
    void failOrFallBack(Entries entries, Caller caller, Throwable failure, boolean covered) {
        Entry old = alone || caller.reloads() ? null : entries.store.entry(key);
        long now = entries.now();
        Transaction transaction = caller.transaction();
        if (old != null && old.standsIn(now, covered) && (transaction == null || transaction.accepts(old.snapshot))) {
            serve(old, now);
        } else {
            fail(failure);
        }
    }

    /** Takes an entry's value. An expired one always counts as stale. */
    void serve(Entry entry, long now) {
        if (!entry.isFresh(now)) {
            boolean fromRedis = result == CallResult.HIT_REDIS || result == CallResult.JOINED_REDIS;
            result = fromRedis ? CallResult.STALE_REDIS : CallResult.STALE_LOCAL;
        }
        succeed(entry.snapshot.get());
    }

    /** Moves its flight and lease to a new want, which outlives the call. */
    Want handOver() {
        Want heir = new Want(key, position);
        heir.flight = flight;
        heir.lease = lease;
        flight = null;
        lease = null;
        return heir;
    }

    /** Ends the flight that it leads, if there still is one. */
    void land(Outcome outcome, @Nullable Entry entry) {
        Flight led = flight;
        if (led != null) {
            flight = null;
            led.store.end(led, outcome, entry);
        }
    }
}
