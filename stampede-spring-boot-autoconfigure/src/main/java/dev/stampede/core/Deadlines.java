package dev.stampede.core;

/**
 * The life of an entry, fixed when its load ends, in the nanoseconds of the engine's time source. Compare by
 * subtraction, as with {@link System#nanoTime}.
 *
 * @param refreshAt from here one caller reloads; never after {@code freshUntil}
 * @param freshUntil the expiry
 * @param staleUntil until here the value is served while it is refreshed; never before {@code freshUntil}
 * @param fallbackUntil until here the value stands in for a failed load; never before {@code freshUntil}
 */
public record Deadlines(long refreshAt, long freshUntil, long staleUntil, long fallbackUntil) {

    /** Returns the time from which the value is of no use. */
    public long end() {
        return staleUntil - fallbackUntil > 0 ? staleUntil : fallbackUntil;
    }
}
