package dev.stampede.core.invalidation;

/**
 * The point in the history of evictions at which a load, or its transaction, began.
 *
 * @param local the position in this JVM's {@link EvictionLog}
 * @param remote the position in the remote tier's log up to which this JVM had heard of every eviction
 * @param time the reading of the time source
 */
public record Stamp(long local, long remote, long time) {

    /** The stamp of a transaction whose start was not seen, or is older than the log. Whatever it loads counts as evicted. */
    public static final Stamp UNKNOWN = new Stamp(-1, 0, 0);
}
