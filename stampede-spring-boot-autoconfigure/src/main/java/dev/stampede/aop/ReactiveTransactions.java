package dev.stampede.aop;

import dev.stampede.core.Transaction;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Ties a {@link Transaction} to the reactive one in a subscriber's context. */
final class ReactiveTransactions {

    private record Tie(Transaction transaction, long savepointRollbacks, UnaryOperator<CompletableFuture<?>> offLoop)
            implements TransactionSynchronization, Ordered {

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public Mono<Void> afterCommit() {
            return complete(true);
        }

        @Override
        public Mono<Void> afterCompletion(int status) {
            return complete(status == STATUS_COMMITTED);
        }

        private Mono<Void> complete(boolean committed) {
            if (TransactionStarts.reactiveSavepointRollbacks() != savepointRollbacks) {
                transaction.discardStores();
            }
            return Mono.fromFuture(() -> offLoop.apply(transaction.complete(committed)), true)
                    .then();
        }
    }

    private ReactiveTransactions() {}

    /** Returns the transaction; {@code offLoop} moves what follows its evictions off the Redis client's thread. */
    static @Nullable Transaction in(ContextView context, UnaryOperator<CompletableFuture<?>> offLoop) {
        TransactionContext spring = context.getOrDefault(TransactionContext.class, null);
        if (spring == null || !spring.isActualTransactionActive()) {
            return null;
        }
        // Calls that one transaction makes side by side must find the same tie, and Spring's set is not thread-safe.
        synchronized (spring) {
            TransactionSynchronizationManager manager = new TransactionSynchronizationManager(spring);
            if (!manager.isSynchronizationActive()) {
                return Transaction.ENDED;
            }
            for (TransactionSynchronization synchronization : manager.getSynchronizations()) {
                if (synchronization instanceof Tie tie) {
                    return tie.transaction.orEnded();
                }
            }
            Transaction transaction =
                    new Transaction(manager.isCurrentTransactionReadOnly(), false, TransactionStarts.oldestReactive());
            manager.registerSynchronization(
                    new Tie(transaction, TransactionStarts.reactiveSavepointRollbacks(), offLoop));
            return transaction;
        }
    }
}
