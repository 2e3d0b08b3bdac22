package dev.stampede.core.remote;

import dev.stampede.core.invalidation.Eviction;
import org.jspecify.annotations.Nullable;

/**
 * The remote log as one read found it.
 *
 * @param floor the point before its oldest record
 * @param end the point of its newest record
 * @param intactSince the position of its creation, or of its last {@link Eviction#LOST_DELETIONS}
 * @param page the records that were asked for; null if their start lies outside the log
 */
public record LogView(
        LogCursor floor,
        LogCursor end,
        long intactSince,
        @Nullable LogPage page) {}
