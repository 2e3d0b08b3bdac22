package dev.stampede.aop;

import dev.stampede.core.Engine;
import dev.stampede.core.Transaction;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a method's calls find around them.
 *
 * @param joinsTransactions false if the method runs outside its caller's transaction, or there are none at all
 */
record Surroundings(Scope scope, Contexts contexts, Engine engine, boolean joinsTransactions) {

    /** Returns the same for a method that suspends its caller's transaction. */
    Surroundings outsideTransactions() {
        return new Surroundings(scope, contexts, engine, false);
    }

    /** Returns the thread-bound transaction that the method would run in. */
    @Nullable
    Transaction transaction() {
        return joinsTransactions ? Transactions.current() : null;
    }

    /** Returns a future that completes after one that never fails, and in this thread's context. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    CompletableFuture<?> resume(CompletableFuture<?> step) {
        if (step.isDone()) {
            return step;
        }
        CompletableFuture<Void> resumed = new CompletableFuture<>();
        Runnable rest = contexts.carry(() -> resumed.complete(null));
        step.whenComplete((value, failure) -> engine.workers().execute(rest));
        return resumed;
    }
}
