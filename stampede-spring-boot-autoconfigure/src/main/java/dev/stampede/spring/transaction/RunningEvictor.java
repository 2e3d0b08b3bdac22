package dev.stampede.spring.transaction;

import dev.stampede.core.invalidation.Transaction;
import dev.stampede.core.invalidation.TransactionScope;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An evictor whose method has not ended. It may have written already, so a call that it makes for one of its keys runs
 * the method for itself alone.
 *
 * @param evictions holds the keys, and never applies them
 * @param outer the evictor that this one runs inside
 */
public record RunningEvictor(
        Transaction evictions, @Nullable RunningEvictor outer) {

    /** Notes what an evictor evicts into the scope that it is given, without applying any of it. */
    public static RunningEvictor start(Consumer<TransactionScope> evictInto, @Nullable RunningEvictor outer) {
        Transaction evictions = new Transaction(false, false, Transaction.UNKNOWN_START);
        evictInto.accept(TransactionScope.of(evictions));
        return new RunningEvictor(evictions, outer);
    }

    /** Returns the evictions of these evictors and of all that they run inside. */
    public static List<Transaction> evictionsOf(@Nullable RunningEvictor one, @Nullable RunningEvictor other) {
        if (one == null && other == null) {
            return List.of();
        }
        List<Transaction> all = new ArrayList<>();
        for (RunningEvictor innermost : new RunningEvictor[] {one, other}) {
            for (RunningEvictor next = innermost; next != null; next = next.outer) {
                all.add(next.evictions);
            }
        }
        return all;
    }

    public void end() {
        evictions.discardEvictions();
    }
}
