package dev.stampede.core.remote;

/**
 * A point in the remote log: that of one record, or the log's start.
 *
 * @param sequence rises by one with each record. A log that has gone back gives its numbers out again.
 * @param position rises with the tier's clock, in microseconds, so it tells such records apart. Stamps hold this.
 */
public record LogCursor(long sequence, long position) {

    /** The cursor of an instance that has read nothing. It lies before every log. */
    public static final LogCursor NONE = new LogCursor(0, 0);
}
