package dev.stampede.core.store;

import java.util.function.LongUnaryOperator;

/**
 * The life of an entry, fixed when its load ends, in the nanoseconds of the engine's time source. Compare by
 * subtraction, as with {@link System#nanoTime}.
 *
 * @param refreshAt from here one caller reloads; never after {@code freshUntil}
 * @param freshUntil the expiry
 * @param staleUntil until here the value is served while it is refreshed; never before {@code freshUntil}
 * @param fallbackUntil until here the value stands in for a failed load; never before {@code freshUntil}
 * @param limit what the value has inherited from its parts or taken from its own content. The other deadlines keep to
 *     it, and so must whatever is built from the value.
 */
public record Deadlines(long refreshAt, long freshUntil, long staleUntil, long fallbackUntil, Lifetime limit) {

    /** Creates the deadlines of a value that only its method's settings limit. */
    public Deadlines(long refreshAt, long freshUntil, long staleUntil, long fallbackUntil) {
        this(refreshAt, freshUntil, staleUntil, fallbackUntil, Lifetime.UNLIMITED);
    }

    /** Returns the same deadlines with another {@link #limit}. */
    public Deadlines handingOn(Lifetime other) {
        return other.equals(limit) ? this : new Deadlines(refreshAt, freshUntil, staleUntil, fallbackUntil, other);
    }

    /** Returns the time from which the value is of no use. */
    public long end() {
        return staleUntil - fallbackUntil > 0 ? staleUntil : fallbackUntil;
    }

    /** Returns deadlines that have all passed at this time. */
    public static Deadlines passedAt(long time) {
        return new Deadlines(time, time, time, time);
    }

    /** Returns these deadlines, each brought forward to a time if it is later than that. */
    public Deadlines endingBy(long time) {
        LongUnaryOperator cap = deadline -> deadline - time < 0 ? deadline : time;
        return new Deadlines(
                cap.applyAsLong(refreshAt),
                cap.applyAsLong(freshUntil),
                cap.applyAsLong(staleUntil),
                cap.applyAsLong(fallbackUntil),
                limit);
    }
}
