package dev.stampede.core.store;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a load gave for one key.
 *
 * @param empty whether it lives for {@link Policy#emptyTtl}
 * @param keep false if only the flight's waiters may have it
 * @param ttl its lifetime, where the policy has none
 * @param tags the keys of its tags; null if they could not be computed, so that any tag's eviction reaches it
 */
public record LoadResult(
        @Nullable Object value,
        boolean empty,
        boolean keep,
        @Nullable Duration ttl,
        @Nullable List<Object> tags) {}
