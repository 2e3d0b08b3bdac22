package dev.stampede.core.monitoring;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.store.CacheKey;
import dev.stampede.core.store.Entry;
import dev.stampede.core.store.LocalStore;

/**
 * Tells why a key has no current entry in one store. Only meters and logs use the answer.
 *
 * @param nameId the id of the store's name as a dependency
 * @param stores whether any result is ever stored there
 */
public record MissExplainer(LocalStore store, EvictionLog log, long nameId, boolean stores) {

    /** Returns the reason for a miss. The cause of an eviction is known until its entry has been swept. */
    public MissReason explain(CacheKey key, long now) {
        Entry entry = store.getEvenIfEvicted(key.local());
        if (entry == null) {
            return stores ? MissReason.ABSENT : MissReason.NO_TTL;
        }
        long since = entry.validAt();
        if (!log.evictedAfter(since, entry.dependencies)) {
            return entry.isFresh(now) ? MissReason.REFRESH : MissReason.EXPIRED;
        } else if (log.evictedAfter(since, Dependencies.NONE)) {
            return MissReason.LOG_LOST;
        } else if (log.evictedAfter(since, nameId)) {
            return MissReason.EVICTED_NAME;
        } else if (log.evictedAfter(since, key.dependencies())) {
            return MissReason.EVICTED_KEY;
        }
        return log.evictedAfter(since, entry.dependencies.tags()) ? MissReason.EVICTED_TAG : MissReason.EVICTED_PART;
    }
}
