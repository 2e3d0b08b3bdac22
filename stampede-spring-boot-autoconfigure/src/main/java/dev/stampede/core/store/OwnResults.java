package dev.stampede.core.store;

import dev.stampede.core.invalidation.Dependencies;
import dev.stampede.core.invalidation.EvictionLog;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Stamp;
import dev.stampede.value.copy.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one region that open transactions have loaded or put. Until a transaction commits, only its own calls
 * get them. The transaction holds them, so they end with it.
 */
public final class OwnResults {

    /**
     * Where a load or a put began. An eviction after that, by its transaction or by anybody else, ends its result.
     *
     * @param evictions the {@link OpenTransactions#evictionCount}
     */
    public record Start(Stamp stamp, long evictions) {}

    private record Key(OwnResults region, Object key) {}

    private final EvictionLog log;

    OwnResults(EvictionLog log) {
        this.log = log;
    }

    /** Returns the start of what a transaction is about to load or put. */
    public Start start(OpenTransactions transaction) {
        return new Start(log.stamp(), transaction.evictionCount());
    }

    /** Gives a value to the later calls of a transaction. */
    public void put(
            OpenTransactions transaction,
            Start start,
            CacheKey key,
            Snapshot value,
            Deadlines deadlines,
            Dependencies dependencies) {
        Entry entry = new Entry(key, value, deadlines, dependencies, start.stamp, 0, 0);
        transaction.remember(new Key(this, key.local()), entry, dependencies, start.evictions);
    }

    /** Returns a transaction's own fresh entry. If it holds an entity, its caller may still have to refuse it. */
    public @Nullable Entry get(@Nullable OpenTransactions transaction, Object key, long now) {
        return transaction != null
                        && transaction.recall(new Key(this, key)) instanceof Entry entry
                        && entry.isFresh(now)
                        && entry.isValid(log)
                        && !transaction.isBeingEvicted(entry.dependencies)
                ? entry
                : null;
    }
}
