package dev.stampede.spring.transaction;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.stampede.core.invalidation.Transaction;
import dev.stampede.core.time.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.support.ResourceHolder;
import org.springframework.util.ReflectionUtils;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Keeps the open reactive transactions. A manager's listener sees a transaction begin but cannot see the Reactor
 * context, and a call sees only that context. Both see the holder of the transaction's connection, which links them.
 */
public final class ReactiveTransactions {

    private static final class Tracked {
        final OpenTransaction open;
        final boolean readOnly;

        /** Set once its manager has begun to commit it or roll it back. */
        volatile boolean ending;

        Tracked(Object owner, boolean readOnly, long start) {
            this.open = new OpenTransaction(new Transaction(readOnly, false, start), owner, null);
            this.readOnly = readOnly;
        }
    }

    private final Scheduler scheduler;

    /** Both are weak, so that a transaction that never ends is forgotten. */
    private final Map<TransactionExecution, Tracked> byStatus = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<TransactionExecution, Tracked>removalListener((status, tracked, cause) -> {
                if (cause.wasEvicted()) {
                    completeUnawaited(tracked, false);
                }
            })
            .build()
            .asMap();

    private final Map<Object, Tracked> byHolder = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<Object, Tracked>build()
            .asMap();

    ReactiveTransactions(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    static void watch(Object bean, Supplier<ReactiveTransactions> all) {
        if (bean instanceof ConfigurableTransactionManager manager && bean instanceof ReactiveTransactionManager) {
            new Listener(all.get(), manager).register();
        }
    }

    /** Returns all read-write transactions, since code without a Reactor context may be running in any of them. */
    public List<Transaction> writing() {
        if (byStatus.isEmpty()) {
            return List.of();
        }
        return byStatus.values().stream()
                .filter(tracked -> !tracked.readOnly)
                .map(tracked -> tracked.open.transaction())
                .toList();
    }

    /** Returns a subscriber's transactions; {@code offLoop} moves what follows their evictions off Redis's thread. */
    public List<OpenTransaction> in(ContextView context, UnaryOperator<CompletableFuture<?>> offLoop) {
        TransactionContext spring = context.getOrDefault(TransactionContext.class, null);
        if (spring == null) {
            return List.of();
        }
        // Calls that one transaction makes side by side must find the same tie, and Spring's set is not thread-safe.
        synchronized (spring) {
            List<Tracked> seen = new ArrayList<>();
            boolean allSeen = true;
            for (Object resource : spring.getResources().values()) {
                Tracked tracked = byHolder.get(resource);
                if (tracked != null) {
                    seen.add(tracked);
                } else if (resource instanceof ResourceHolder) {
                    allSeen = false;
                }
            }
            List<OpenTransaction> open = new ArrayList<>();
            seen.forEach(tracked -> open.add(tracked.open));
            if (spring.isActualTransactionActive()) {
                Transaction unseen = tie(new TransactionSynchronizationManager(spring), seen, offLoop);
                if (seen.isEmpty() || !allSeen) {
                    open.add(new OpenTransaction(unseen, unseen, null));
                }
            }
            return open;
        }
    }

    /** Ties these to the innermost transaction's end, and returns what stands for that one if its start was not seen. */
    private static Transaction tie(
            TransactionSynchronizationManager manager,
            List<Tracked> seen,
            UnaryOperator<CompletableFuture<?>> offLoop) {
        if (!manager.isSynchronizationActive()) {
            return Transaction.ENDED;
        }
        for (TransactionSynchronization synchronization : manager.getSynchronizations()) {
            if (synchronization instanceof Tie tie) {
                return tie.unseen;
            }
        }
        Transaction unseen = new Transaction(manager.isCurrentTransactionReadOnly(), false, Transaction.UNKNOWN_START);
        manager.registerSynchronization(new Tie(seen, unseen, offLoop));
        return unseen;
    }

    /** Returns the resource holders in the fields of a manager's own transaction object. */
    private static List<Object> holders(TransactionExecution status) {
        List<Object> holders = new ArrayList<>(1);
        if (status instanceof GenericReactiveTransaction generic) {
            Object transaction = generic.getTransaction();
            ReflectionUtils.doWithFields(
                    transaction.getClass(),
                    field -> {
                        if (field.trySetAccessible() && field.get(transaction) instanceof ResourceHolder holder) {
                            holders.add(holder);
                        }
                    },
                    field -> ResourceHolder.class.isAssignableFrom(field.getType()));
        }
        return holders;
    }

    /** A listener cannot make a reactive transaction wait. This has an effect only where no {@link Tie} came first. */
    private static void completeUnawaited(@Nullable Tracked tracked, boolean committed) {
        if (tracked != null) {
            tracked.open.transaction().completeWithoutWaiting(committed);
        }
    }

    /** Makes the end of a transaction wait for its evictions, before the application's own callbacks run. */
    private record Tie(List<Tracked> seen, Transaction unseen, UnaryOperator<CompletableFuture<?>> offLoop)
            implements TransactionSynchronization, Ordered {

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public Mono<Void> afterCommit() {
            return Mono.fromFuture(() -> complete(true), true).then();
        }

        @Override
        public Mono<Void> afterCompletion(int status) {
            return Mono.fromFuture(() -> complete(status == STATUS_COMMITTED), true)
                    .then();
        }

        private CompletableFuture<?> complete(boolean committed) {
            CompletableFuture<?> all = unseen.complete(committed);
            for (Tracked tracked : seen) {
                if (tracked.ending) {
                    all = CompletableFuture.allOf(
                            all, tracked.open.transaction().complete(committed));
                }
            }
            return offLoop.apply(all);
        }
    }

    private record Listener(ReactiveTransactions all, ConfigurableTransactionManager manager)
            implements ManagerListener {

        @Override
        public void beforeBegin(TransactionExecution status) {
            if (!status.isNested()) {
                Object owner = OwnTransaction.Declarations.ownerOf(manager);
                all.byStatus.put(status, new Tracked(owner, status.isReadOnly(), all.scheduler.nanoTime()));
            }
        }

        @Override
        public void afterBegin(TransactionExecution status, @Nullable Throwable failure) {
            Tracked tracked = all.byStatus.get(status);
            if (failure != null) {
                ended(status, false);
            } else if (tracked != null) {
                holders(status).forEach(holder -> all.byHolder.put(holder, tracked));
            }
        }

        @Override
        public void beforeCommit(TransactionExecution status) {
            ending(status);
        }

        @Override
        public void afterCommit(TransactionExecution status, @Nullable Throwable failure) {
            ended(status, failure == null);
        }

        @Override
        public void beforeRollback(TransactionExecution status) {
            ending(status);
            Tracked rolledBack = all.byStatus.get(status);
            if (rolledBack != null) {
                rolledBack.open.transaction().markUndone();
            } else if (status.isNested()) {
                holders(status).stream()
                        .map(all.byHolder::get)
                        .filter(Objects::nonNull)
                        .forEach(tracked -> tracked.open.transaction().discardStores());
            }
        }

        @Override
        public void afterRollback(TransactionExecution status, @Nullable Throwable failure) {
            ended(status, false);
        }

        private void ending(TransactionExecution status) {
            Tracked tracked = all.byStatus.get(status);
            if (tracked != null) {
                tracked.ending = true;
            }
        }

        private void ended(TransactionExecution status, boolean committed) {
            completeUnawaited(all.byStatus.remove(status), committed);
        }
    }
}
