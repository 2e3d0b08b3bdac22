package dev.stampede.spring.context;

import dev.stampede.core.Engine;
import dev.stampede.core.LoadContext;
import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Transaction;
import dev.stampede.spring.transaction.OpenTransaction;
import dev.stampede.spring.transaction.OwnTransaction;
import dev.stampede.spring.transaction.ReactiveTransactions;
import dev.stampede.spring.transaction.RunningEvictor;
import dev.stampede.spring.transaction.Transactions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.task.TaskDecorator;
import reactor.util.context.ContextView;

/**
 * What a method's calls find around them. Where a method takes a subscriber's context, that is null for a call that
 * has only its thread.
 *
 * @param own the transaction that the method declares, if that begins inside Stampede's advice
 */
public record CallServices(
        KeyScopeSource scope,
        Contexts contexts,
        Engine engine,
        Transactions transactions,
        @Nullable OwnTransaction own) implements Supplier<@Nullable OpenTransactions> {

    /** Returns those of a context. A child context's calls run in the transactions of its parent's managers. */
    public static CallServices of(Engine engine, ListableBeanFactory beans, @Nullable CallServices parent) {
        Contexts contexts = new Contexts(
                () -> beans.getBeanProvider(TaskDecorator.class).orderedStream().toList());
        Transactions transactions = parent == null ? new Transactions(engine.scheduler()) : parent.transactions;
        return new CallServices(new KeyScopeSource(beans), contexts, engine, transactions, null);
    }

    public CallServices around(@Nullable OwnTransaction declared) {
        return new CallServices(scope, contexts, engine, transactions, declared);
    }

    /** Returns {@link #hitTransaction} for this thread. As a supplier itself, this costs a hit no allocation. */
    @Override
    public @Nullable OpenTransactions get() {
        return hitTransaction(null);
    }

    /** Returns what decides whether a call may have a stored value. */
    public @Nullable OpenTransactions hitTransaction(@Nullable ContextView subscriber) {
        return transactions.forHit(open(subscriber), own, runningEvictors(subscriber));
    }

    /** Returns what the method would run in. */
    public @Nullable OpenTransactions loadTransaction(@Nullable ContextView subscriber) {
        return transactions.forLoad(open(subscriber), own, runningEvictors(subscriber));
    }

    /** Returns what an eviction waits for. Without a subscriber, the caller may be in any reactive transaction. */
    public @Nullable OpenTransactions evictionTransaction(@Nullable ContextView subscriber) {
        ReactiveTransactions reactive = transactions.reactive;
        return transactions.forEviction(
                open(subscriber), own, subscriber != null || reactive == null ? List.of() : reactive.writing());
    }

    /** Returns the load that a call is part of. */
    public static @Nullable LoadContext enclosingLoad(@Nullable ContextView subscriber) {
        LoadContext subscribers = subscriber == null ? null : subscriber.getOrDefault(LoadContext.class, null);
        return subscribers == null ? LoadContext.current() : subscribers.unlessEnded();
    }

    /** Returns a future that completes after another, and in this thread's context. It need not pass a failure on. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    public CompletableFuture<?> resume(CompletableFuture<?> step) {
        if (step.isDone()) {
            return step;
        }
        CompletableFuture<Void> resumed = new CompletableFuture<>();
        Runnable rest = contexts.carry(() -> resumed.complete(null));
        step.whenComplete((value, failure) -> engine.scheduler().execute(rest));
        return resumed;
    }

    private List<OpenTransaction> open(@Nullable ContextView subscriber) {
        if (subscriber == null || transactions.reactive == null) {
            return transactions.onThread();
        }
        List<OpenTransaction> open = new ArrayList<>(transactions.onThread());
        open.addAll(transactions.reactive.in(subscriber, this::resume));
        return open;
    }

    private List<Transaction> runningEvictors(@Nullable ContextView subscriber) {
        List<Transaction> own = RunningEvictor.evictionsOf(
                transactions.evictors.get(),
                subscriber == null ? null : subscriber.getOrDefault(RunningEvictor.class, null));
        LoadContext load = enclosingLoad(subscriber);
        return load == null || load.runningEvictors.isEmpty()
                ? own
                : Stream.concat(own.stream(), load.runningEvictors.stream())
                        .distinct()
                        .toList();
    }
}
