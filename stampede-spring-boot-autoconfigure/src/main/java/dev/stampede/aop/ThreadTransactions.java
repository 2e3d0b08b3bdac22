package dev.stampede.aop;

import dev.stampede.aop.Transactions.Role;
import dev.stampede.core.Transaction;
import java.lang.reflect.Method;
import org.aopalliance.aop.Advice;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Ties a {@link Transaction} to a thread-bound one of Spring's, as a synchronization: Spring then suspends it too. */
final class ThreadTransactions {

    private record Tie(Transaction transaction) implements TransactionSynchronization {

        /** First, so that after-commit listeners find the evictions applied. */
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public void suspend() {
            TransactionSynchronizationManager.unbindResourceIfPossible(Tie.class);
        }

        /** It is a resource as well, since each look among the synchronizations would copy and sort them all. */
        @Override
        public void resume() {
            TransactionSynchronizationManager.bindResource(Tie.class, this);
        }

        @Override
        public void savepointRollback(Object savepoint) {
            transaction.discardStores();
        }

        @Override
        public void afterCommit() {
            transaction.complete(true).join();
        }

        @Override
        public void afterCompletion(int status) {
            suspend();
            transaction.complete(status == STATUS_COMMITTED).join();
        }
    }

    private ThreadTransactions() {}

    static @Nullable Transaction current() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()) {
            return null;
        }
        if (!TransactionSynchronizationManager.isSynchronizationActive()) {
            return Transaction.ENDED;
        }
        return TransactionSynchronizationManager.getResource(Tie.class) instanceof Tie tie
                ? tie.transaction.orEnded()
                : tie(Transaction.UNKNOWN_START);
    }

    static void begun(long mark) {
        if (TransactionSynchronizationManager.isSynchronizationActive()
                && !TransactionSynchronizationManager.hasResource(Tie.class)) {
            tie(mark);
        }
    }

    static Role role(Advice advice, Method method, Class<?> targetClass) {
        TransactionAttributeSource source =
                advice instanceof TransactionAspectSupport aspect ? aspect.getTransactionAttributeSource() : null;
        TransactionDefinition definition = source == null ? null : source.getTransactionAttribute(method, targetClass);
        if (definition == null) {
            return Role.NONE;
        }
        int propagation = definition.getPropagationBehavior();
        boolean leaves = propagation == TransactionDefinition.PROPAGATION_REQUIRES_NEW
                || propagation == TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
        return leaves ? Role.LEAVES : Role.JOINS;
    }

    private static Transaction tie(long mark) {
        Transaction transaction =
                new Transaction(TransactionSynchronizationManager.isCurrentTransactionReadOnly(), true, mark);
        Tie tie = new Tie(transaction);
        TransactionSynchronizationManager.registerSynchronization(tie);
        tie.resume();
        return transaction;
    }
}
