package dev.stampede.aop;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.stampede.core.Transaction;
import java.util.Map;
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

    static void watch(Object bean) {
        if (bean instanceof ConfigurableTransactionManager manager
                && !manager.getTransactionExecutionListeners().contains(INSTANCE)) {
            manager.addListener(INSTANCE);
        }
    }

    /** A listener cannot see the Reactor context, so the oldest open reactive transaction stands in for each. */
    static long oldestReactive() {
        return INSTANCE.reactive.values().stream().min(Long::compare).orElse(Transaction.UNKNOWN_START);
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
        if (failure != null) {
            ended(transaction);
        } else if (transaction.isNewTransaction() && !(transaction instanceof ReactiveTransaction)) {
            ThreadTransactions.begun(beginning.get());
        }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        ended(transaction);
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
