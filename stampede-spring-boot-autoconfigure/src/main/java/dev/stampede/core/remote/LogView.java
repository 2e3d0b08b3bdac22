package dev.stampede.core.remote;

import org.jspecify.annotations.Nullable;

/**
 * The remote log as one read found it.
 *
 * @param floor the point before its oldest record
 * @param end the point of its newest record
 * @param createdAt the position at which it was created
 * @param page those of the records that were asked for that it has; null if all lie before its floor or after its end
 */
public record LogView(
        LogCursor floor,
        LogCursor end,
        long createdAt,
        @Nullable LogPage page) {}
