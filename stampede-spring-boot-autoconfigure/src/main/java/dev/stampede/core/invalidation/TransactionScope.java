package dev.stampede.core.invalidation;

import dev.stampede.value.copy.Snapshot;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Everything transactional that one call runs in. A result is shared or stored only if each transaction allows it.
 *
 * @param runningEvictors these only keep the call from the results that they are about to evict
 * @param holdsConnection whether the caller holds a database connection while it waits
 */
public record TransactionScope(
        List<Transaction> transactions, List<Transaction> runningEvictors, boolean holdsConnection) {

    /** Returns the scope of a call in just one transaction. */
    public static TransactionScope of(Transaction transaction) {
        return new TransactionScope(List.of(transaction), List.of(), true);
    }

    /** Returns the stamp of a load. A transaction's snapshot of the database may predate any eviction since it began. */
    public Stamp stampIn(EvictionLog log) {
        Stamp earliest = log.stamp();
        for (Transaction each : transactions) {
            Stamp stamp = each.start == Transaction.UNKNOWN_START ? Stamp.UNKNOWN : log.stampAt(each.start);
            earliest = stamp.local() <= earliest.local() ? stamp : earliest;
        }
        return earliest;
    }

    /** Returns whether the method has to start on the caller's thread. */
    public boolean isThreadBound() {
        return transactions.stream().anyMatch(each -> each.threadBound);
    }

    /** Returns whether the call reads only committed data. */
    public boolean sharesReads() {
        return transactions.stream().allMatch(Transaction::sharesReads);
    }

    /** Returns whether a result with these dependencies is going to be evicted, for a write that the call must see. */
    public boolean hasEvicted(Dependencies dependencies) {
        return transactions.stream().anyMatch(each -> each.hasEvicted(dependencies))
                || runningEvictors.stream().anyMatch(each -> each.hasEvicted(dependencies));
    }

    /** Returns whether the call may have a shared result. A change to the copy of an entity would not be saved. */
    public boolean accepts(Snapshot value, Dependencies dependencies) {
        return !hasEvicted(dependencies)
                && !(value.holdsEntity() && transactions.stream().anyMatch(Transaction::savesEntities));
    }

    /** Evicts as each transaction completes, since any of them may hold the write. The future is of those that have. */
    public CompletableFuture<?> evict(Invalidator invalidator, Collection<Eviction> evictions) {
        return CompletableFuture.allOf(transactions.stream()
                .map(each -> each.evict(invalidator, evictions))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Tells a store of so many results, exactly once, whether all the transactions have committed. */
    public void whenComplete(int results, Consumer<Boolean> store) {
        if (transactions.isEmpty()) {
            store.accept(true);
            return;
        }
        AtomicInteger open = new AtomicInteger(transactions.size());
        AtomicBoolean allCommitted = new AtomicBoolean(true);
        for (Transaction each : transactions) {
            each.whenComplete(results, committed -> {
                if (!committed) {
                    allCommitted.set(false);
                }
                if (open.decrementAndGet() == 0) {
                    store.accept(allCommitted.get());
                }
            });
        }
    }
}
