package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Eviction;
import java.util.List;

/**
 * Consecutive records of the remote log.
 *
 * @param after the point just before the first of them
 */
public record LogPage(LogCursor after, List<Item> items) {

    /** One record. */
    public record Item(LogCursor cursor, Eviction eviction) {}

    /** Returns the point of the last record. */
    public LogCursor end() {
        return items.isEmpty() ? after : items.get(items.size() - 1).cursor();
    }
}
