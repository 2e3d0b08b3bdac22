package dev.stampede.core;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.DependencyIds;
import dev.stampede.core.invalidation.Eviction;
import dev.stampede.core.monitoring.Warnings;
import dev.stampede.core.store.CacheKey;
import dev.stampede.value.key.Keys;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Works out what the results of one region are evicted with: their keys, shorter keys and tags. */
final class RegionKeys {

    private static final long ALL_TAGS = Eviction.ofName(Eviction.TAGS).dependency();

    final long nameId;

    private final String name;
    private final LogInvalidator invalidator;
    private final LongAdder overflows;
    private final Warnings warnings;
    private final Dependencies unknownTags;
    private final CacheKey none;

    /** The numbers of leading parts by which the keys can be evicted too. */
    private volatile Set<Integer> shorterKeys = Set.of();

    RegionKeys(String name, boolean tagged, Services services, Warnings warnings) {
        this.name = name;
        this.warnings = warnings;
        invalidator = services.invalidator();
        overflows = services.overflows();
        nameId = Eviction.ofName(name).dependency();
        unknownTags = tagged ? Dependencies.onAnyKeyOf(Eviction.TAGS) : Dependencies.NONE;
        none = new CacheKey("", "", "", 0, Dependencies.onAnyKeyOf(name).and(unknownTags), 0);
    }

    /** Sets the lengths of the shorter keys, and returns whether any of them is new. */
    boolean followShorter(Set<Integer> lengths) {
        boolean widened = !shorterKeys.containsAll(lengths);
        shorterKeys = Set.copyOf(lengths);
        return widened;
    }

    /** Derives from a key all that a miss needs. A call without a key depends on every key of the name. */
    CacheKey of(@Nullable Object key) {
        if (key == null) {
            return none;
        }
        Object evictedBy = key instanceof Variant variant ? variant.key() : key;
        String parts = key instanceof Variant variant ? Keys.digest(variant.parts()) : "";
        String digest = invalidator.digest(evictedBy);
        long id = DependencyIds.of(name, digest);
        Dependencies dependencies = Dependencies.of(id, nameId);
        for (int length : shorterKeys) {
            Object shorter = Keys.prefix(evictedBy, length);
            if (shorter != null) {
                dependencies = dependencies.and(Dependencies.of(DependencyIds.of(name, invalidator.digest(shorter))));
            }
        }
        if (key instanceof Variant variant && variant.loose()) {
            dependencies = dependencies.and(Dependencies.onAnyKeyOf(name));
        }
        int weight = Keys.weight(evictedBy) + (key instanceof Variant variant ? Keys.weight(variant.parts()) : 0);
        return new CacheKey(key, digest, parts, id, dependencies, weight);
    }

    /** Returns the dependencies of a result on its tags, which are null if they could not be computed. */
    Dependencies ofTags(@Nullable List<Object> tags) {
        if (tags == null || tags.isEmpty()) {
            return tags == null ? unknownTags : Dependencies.NONE;
        }
        long[] ids = new long[tags.size() + 1];
        Arrays.setAll(
                ids,
                i -> i == tags.size()
                        ? ALL_TAGS
                        : invalidator.evictionOf(Eviction.TAGS, tags.get(i)).dependency());
        return Dependencies.of(ids);
    }

    /** Returns dependencies that are within a limit. Past it they become coarser, with a warning. */
    Dependencies limit(Dependencies dependencies, int limit) {
        if (dependencies.size() > limit) {
            overflows.increment();
            warnings.warn(
                    Warnings.Kind.TOO_MANY_DEPENDENCIES,
                    "a result has more than " + limit
                            + " tags and parts, so any eviction of a tag, or in the names of its"
                            + " parts, evicts it. Use fewer and wider tags, or smaller batches.");
        }
        return dependencies.limitedTo(limit);
    }
}
