package dev.stampede.spring.transaction;

import dev.stampede.core.invalidation.Transaction;
import dev.stampede.core.time.Scheduler;
import dev.stampede.spring.transaction.RunningEvictor.Writes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Keeps each thread's open transactions, of all managers. Spring itself shows only the innermost, and only if its
 * manager synchronizes.
 */
final class ThreadTransactions {

    private static final List<OpenTransaction> COMPLETED =
            List.of(new OpenTransaction(Transaction.ENDED, Transaction.ENDED, null));

    private final Scheduler scheduler;
    private final @Nullable PersistenceContexts contexts;
    private final ThreadLocal<@Nullable RunningEvictor> evictors;

    /** The outermost first; null while there are none. */
    @SuppressWarnings("ThreadLocalUsage") // Each application has one.
    private final ThreadLocal<@Nullable List<Tracked>> tracked = new ThreadLocal<>();

    /** The start of the transaction that is beginning. */
    @SuppressWarnings("ThreadLocalUsage") // Each application has one.
    private final ThreadLocal<@Nullable Long> beginning = new ThreadLocal<>();

    ThreadTransactions(
            Scheduler scheduler,
            @Nullable PersistenceContexts contexts,
            ThreadLocal<@Nullable RunningEvictor> evictors) {
        this.scheduler = scheduler;
        this.contexts = contexts;
        this.evictors = evictors;
    }

    static void watch(Object bean, Supplier<ThreadTransactions> threads) {
        if (bean instanceof ConfigurableTransactionManager manager && bean instanceof PlatformTransactionManager) {
            new Listener(threads.get(), manager).register();
        }
    }

    /** Returns the transactions that work on this thread would join. */
    List<OpenTransaction> open() {
        List<Tracked> all = all();
        if (TransactionSynchronizationManager.isActualTransactionActive()
                && all.stream().noneMatch(each -> each.isSynchronized)) {
            if (!TransactionSynchronizationManager.isSynchronizationActive()) {
                return COMPLETED;
            }
            // Its manager is no bean, or it began outside Spring.
            Transaction unseen = new Transaction(
                    TransactionSynchronizationManager.isCurrentTransactionReadOnly(), true, Transaction.UNKNOWN_START);
            add(new Tracked(new OpenTransaction(unseen, unseen, null), null));
            all = all();
        }
        if (all.isEmpty()) {
            return List.of();
        }
        List<OpenTransaction> open = new ArrayList<>(all.size());
        for (int i = 0; i < all.size(); i++) {
            if (!all.get(i).isSuspended(all.subList(i + 1, all.size()))) {
                open.add(all.get(i).open);
            }
        }
        return open;
    }

    Collection<Object> resources() {
        return TransactionSynchronizationManager.getResourceMap().values();
    }

    /** Returns this thread's transactions, after dropping those that are over. */
    private List<Tracked> all() {
        List<Tracked> all = tracked.get();
        if (all == null) {
            return List.of();
        }
        for (Tracked each : List.copyOf(all)) {
            if (each.isOver()) {
                all.remove(each);
                // This has an effect only if another listener threw, and so kept the end from ours.
                each.complete(false);
            }
        }
        if (all.isEmpty()) {
            tracked.remove();
        }
        return all;
    }

    private void add(Tracked transaction) {
        List<Tracked> all = new ArrayList<>(all());
        all.add(transaction);
        tracked.set(all);
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(transaction);
            transaction.resume();
        }
    }

    private void begun(TransactionExecution status, Object owner, long start) {
        Object resource = TransactionSynchronizationManager.getResource(owner);
        add(new Tracked(
                new OpenTransaction(new Transaction(status.isReadOnly(), true, start), owner, resource), status));
        if (contexts != null && resource != null) {
            contexts.transactionBegun(resource, start);
        }
    }

    private void ended(TransactionExecution status, boolean committed) {
        for (Tracked each : List.copyOf(all())) {
            if (each.status == status) {
                each.complete(committed);
                each.ended = true;
                tellEvictors(each, status, committed);
            }
        }
        all();
    }

    private void tellEvictors(Tracked ended, TransactionExecution status, boolean committed) {
        RunningEvictor evictor = evictors.get();
        if (evictor != null && !status.isReadOnly()) {
            Writes failed = ended.open.transaction().isUndone() ? Writes.ROLLED_BACK : Writes.COMMIT_FAILED;
            evictor.transactionEnded(committed ? Writes.COMMITTED : failed);
        }
    }

    /** One transaction. As a synchronization it evicts before the application's after-commit callbacks run. */
    private static final class Tracked implements TransactionSynchronization {
        final OpenTransaction open;

        /** Null if its start was not seen. */
        final @Nullable TransactionExecution status;

        /** Whether it is the transaction that Spring shows now. */
        boolean isSynchronized;

        /** Whether Spring has set its synchronizations aside, as it also does for another manager's transaction. */
        private boolean setAside;

        /** JTA may end a transaction on another thread. */
        volatile boolean ended;

        Tracked(OpenTransaction open, @Nullable TransactionExecution status) {
            this.open = open;
            this.status = status;
        }

        boolean isOver() {
            return ended || (status != null && status.isCompleted());
        }

        boolean isSuspended(List<Tracked> inner) {
            if (open.resource() != null) {
                return TransactionSynchronizationManager.getResource(open.owner()) != open.resource();
            }
            return (setAside && inner.isEmpty())
                    || inner.stream().anyMatch(each -> each.open.owner().equals(open.owner()));
        }

        void complete(boolean committed) {
            open.transaction().complete(committed).join();
        }

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public void suspend() {
            isSynchronized = false;
            setAside = true;
        }

        @Override
        public void resume() {
            isSynchronized = true;
            setAside = false;
        }

        @Override
        public void savepointRollback(Object savepoint) {
            open.transaction().discardStores();
        }

        /** For a transaction that began outside Spring, this is called before the real commit. */
        @Override
        public void afterCommit() {
            if (status != null) {
                complete(true);
            }
        }

        @Override
        public void afterCompletion(int outcome) {
            complete(outcome == STATUS_COMMITTED);
            if (status == null) {
                ended = true;
            }
        }
    }

    private record Listener(ThreadTransactions threads, ConfigurableTransactionManager manager)
            implements ManagerListener {

        @Override
        public void beforeBegin(TransactionExecution status) {
            threads.beginning.set(threads.scheduler.nanoTime());
        }

        @Override
        public void afterBegin(TransactionExecution status, @Nullable Throwable failure) {
            Long start = threads.beginning.get();
            threads.beginning.remove();
            if (failure == null && status.isNewTransaction() && !status.isNested()) {
                threads.begun(status, owner(), start == null ? Transaction.UNKNOWN_START : start);
            }
        }

        @Override
        public void afterCommit(TransactionExecution status, @Nullable Throwable failure) {
            threads.ended(status, failure == null);
        }

        @Override
        public void beforeRollback(TransactionExecution status) {
            if (status.isNested()) {
                threads.open().stream()
                        .filter(open -> open.owner().equals(owner()))
                        .forEach(open -> open.transaction().discardStores());
            } else {
                threads.all().stream()
                        .filter(each -> each.status == status)
                        .forEach(each -> each.open.transaction().markUndone());
            }
        }

        @Override
        public void afterRollback(TransactionExecution status, @Nullable Throwable failure) {
            threads.ended(status, false);
        }

        private Object owner() {
            return OwnTransaction.Declarations.ownerOf(manager);
        }
    }
}
