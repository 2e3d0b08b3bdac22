package dev.stampede.aop;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.stampede.core.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.ReactiveTransaction;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/** Notes which evictions each transaction began after, since its snapshot of the database may predate the others. */
final class TransactionStarts implements TransactionExecutionListener {

    private static final TransactionStarts INSTANCE = new TransactionStarts();

    private final ThreadLocal<Long> beginning = ThreadLocal.withInitial(() -> Transaction.UNKNOWN_START);

    /** Weak, so that a transaction that never ends is forgotten. */
    private final Map<TransactionExecution, Long> reactive = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<TransactionExecution, Long>build()
            .asMap();

    private final AtomicLong savepointRollbacks = new AtomicLong();

    static void watch(@Nullable Object bean) {
        if (bean instanceof ConfigurableTransactionManager manager
                && !manager.getTransactionExecutionListeners().contains(INSTANCE)) {
            // The application's own collection may be immutable.
            List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
            listeners.add(INSTANCE);
            manager.setTransactionExecutionListeners(listeners);
        }
    }

    /** A listener cannot see the Reactor context, so the oldest open reactive transaction stands in for each. */
    static long oldestReactive() {
        return INSTANCE.reactive.values().stream().min(Long::compare).orElse(Transaction.UNKNOWN_START);
    }

    /** Counts those of all reactive transactions, since Spring does not tell a transaction of its own. */
    static long reactiveSavepointRollbacks() {
        return INSTANCE.savepointRollbacks.get();
    }

    @Override
    public void beforeBegin(TransactionExecution transaction) {
        if (transaction instanceof ReactiveTransaction) {
            reactive.put(transaction, Transaction.mark());
        } else {
            beginning.set(Transaction.mark());
        }
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        long mark = beginning.get();
        beginning.remove();
        if (failure != null) {
            ended(transaction);
        } else if (transaction.isNewTransaction() && !(transaction instanceof ReactiveTransaction)) {
            ThreadTransactions.begun(mark);
        }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        ended(transaction);
    }

    @Override
    public void beforeRollback(TransactionExecution transaction) {
        if (transaction instanceof ReactiveTransaction && transaction.isNested()) {
            savepointRollbacks.incrementAndGet();
        }
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
        ended(transaction);
    }

    private void ended(TransactionExecution transaction) {
        if (transaction instanceof ReactiveTransaction) {
            reactive.remove(transaction);
        }
    }
}
