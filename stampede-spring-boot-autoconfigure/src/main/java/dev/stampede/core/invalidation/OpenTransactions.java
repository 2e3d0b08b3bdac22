package dev.stampede.core.invalidation;

import dev.stampede.value.copy.Snapshot;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything transactional that one call runs in. A result is shared or stored only if each transaction allows it.
 *
 * @param runningEvictors these only keep the call from the results that they are about to evict
 * @param holdsConnection whether the caller holds a database connection while it waits
 * @param maybeEnclosing transactions that the caller may be in without knowing, at whose ends its evictions are repeated
 */
public record OpenTransactions(
        List<Transaction> transactions,
        List<Transaction> runningEvictors,
        boolean holdsConnection,
        List<Transaction> maybeEnclosing) {

    /** The scope of a caller that evicts at once, and cannot wait for the remote tier. */
    public static final OpenTransactions NONE_AND_UNAWAITED =
            new OpenTransactions(List.of(), List.of(), false, List.of(Transaction.ENDED));

    /** Creates the scope of a call whose transactions are all known. */
    public OpenTransactions(
            List<Transaction> transactions, List<Transaction> runningEvictors, boolean holdsConnection) {
        this(transactions, runningEvictors, holdsConnection, List.of());
    }

    /** Returns the scope of a call in just one transaction. */
    public static OpenTransactions of(Transaction transaction) {
        return new OpenTransactions(List.of(transaction), List.of(), true);
    }

    /** Returns this scope with one transaction that has ended, in place of any others that have. */
    public OpenTransactions withEnded(Transaction ended) {
        List<Transaction> all = Stream.concat(transactions.stream().filter(Transaction::isOpen), Stream.of(ended))
                .toList();
        return new OpenTransactions(all, runningEvictors, holdsConnection, maybeEnclosing);
    }

    /** Returns whether the call comes after the end of its only transaction, as an after-commit listener does. */
    public boolean hasEnded() {
        return maybeEnclosing.isEmpty() && transactions.equals(List.of(Transaction.ENDED));
    }

    /** As {@link Transaction#afterCommit}. With several transactions nothing is stored, since each evicts for itself. */
    public void afterCommit(Dependencies dependencies, Supplier<CompletableFuture<?>> store) {
        if (transactions.size() == 1 && maybeEnclosing.isEmpty()) {
            transactions.get(0).afterCommit(dependencies, store);
        }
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
        return transactions.stream().anyMatch(each -> each.hasEvicted(dependencies)) || isBeingEvicted(dependencies);
    }

    /** Returns whether the call is inside an evictor of a result with these dependencies. */
    public boolean isBeingEvicted(Dependencies dependencies) {
        return runningEvictors.stream().anyMatch(each -> each.hasEvicted(dependencies));
    }

    /** Returns whether the call may have a shared result. */
    public boolean accepts(Snapshot value, Dependencies dependencies) {
        return !hasEvicted(dependencies) && acceptsCopyOf(value);
    }

    /** Returns false for an entity in a transaction that saves entities: a change to its copy would be lost. */
    public boolean acceptsCopyOf(Snapshot value) {
        return !(value.holdsEntity() && transactions.stream().anyMatch(Transaction::savesEntities));
    }

    /** Evicts as each transaction completes, since any of them may hold the write. The future is of those that have. */
    public CompletableFuture<?> evict(Invalidator invalidator, Collection<Eviction> evictions) {
        return evictUnlessUndone(invalidator, evictions, null);
    }

    /** As {@link #evict}. With a notice, a transaction that saves nothing does not evict, and any other runs the notice. */
    public CompletableFuture<?> evictUnlessUndone(
            Invalidator invalidator, Collection<Eviction> evictions, @Nullable Runnable notice) {
        for (Transaction each : maybeEnclosing) {
            // A transaction does not wait for repeats, which are most likely of another's evictions.
            var unused = each.evict(new Delivery(invalidator, false, notice), evictions);
        }
        Delivery awaited = new Delivery(invalidator, true, notice);
        CompletableFuture<?>[] made = new CompletableFuture<?>[transactions.size()];
        Arrays.setAll(made, i -> transactions.get(i).evict(awaited, evictions));
        return CompletableFuture.allOf(made);
    }

    /** Returns a mark for {@link #remember}, which tells the transaction's evictions so far from its later ones. */
    public long evictionCount() {
        Transaction owner = onlyOpen();
        return owner == null ? 0 : owner.evictionCount();
    }

    /** Keeps a result for the transaction's later calls, until it makes an eviction after the mark that reaches it. */
    public void remember(Object key, Object result, Dependencies dependencies, long evictionCount) {
        Transaction owner = onlyOpen();
        if (owner != null) {
            owner.remember(key, new PendingResults.Own(result, dependencies, evictionCount));
        }
    }

    /** Returns what the transaction remembers under a key. */
    public @Nullable Object recall(Object key) {
        Transaction owner = onlyOpen();
        return owner == null ? null : owner.recall(key);
    }

    /** Of several open transactions, one could roll back what another remembers. So only a lone one does. */
    private @Nullable Transaction onlyOpen() {
        List<Transaction> open =
                transactions.stream().filter(Transaction::isOpen).toList();
        return open.size() == 1 ? open.get(0) : null;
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
