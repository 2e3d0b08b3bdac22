package dev.stampede.core;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.store.Entry;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What an operator may know of a local entry, which is neither its key nor its value. A deadline that has passed is
 * negative.
 *
 * @param tags its own and those of its parts
 * @param parts the coalesced calls that it was built from, at any depth
 */
public record EntryReport(
        String method,
        long ageMillis,
        long refreshInMillis,
        long expiresInMillis,
        long staleForMillis,
        long fallbackForMillis,
        long tags,
        long parts) {

    /** Describes the entries that a name has here for some keys, with all their variants. */
    public static List<EntryReport> find(Engine engine, NamedCache cache, Collection<Object> keys) {
        Set<Long> wholeNames = engine.caches().stream()
                .map(each -> Eviction.ofName(each.name()).dependency())
                .collect(Collectors.toSet());
        return cache.regions().stream()
                .flatMap(region -> region.store
                        .find(key -> keys.contains(Variant.plain(key)))
                        .map(found -> of(region, found.getKey(), found.getValue(), wholeNames)))
                .toList();
    }

    private static EntryReport of(Region region, Object key, Entry entry, Set<Long> wholeNames) {
        long now = region.now();
        Dependencies tags = entry.dependencies.tags();
        long allTags = Eviction.ofName(Eviction.TAGS).dependency();
        long otherNames = Arrays.stream(entry.dependencies.toArray())
                        .filter(wholeNames::contains)
                        .count()
                - 1;
        return new EntryReport(
                region.owner().label(),
                NANOSECONDS.toMillis(now - entry.loadedAt),
                NANOSECONDS.toMillis(entry.deadlines.refreshAt() - now),
                NANOSECONDS.toMillis(entry.deadlines.freshUntil() - now),
                NANOSECONDS.toMillis(entry.deadlines.staleUntil() - now),
                NANOSECONDS.toMillis(entry.deadlines.fallbackUntil() - now),
                Arrays.stream(tags.toArray()).filter(id -> id != allTags).count(),
                entry.dependencies.size() - region.keys.of(key).dependencies().size() - tags.size() - otherNames);
    }
}
