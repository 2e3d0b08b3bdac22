package dev.stampede.aop;

import dev.stampede.core.invalidation.Transaction;
import dev.stampede.core.invalidation.TransactionScope;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An evictor whose method has not ended. It may have written already, so a call that it makes for one of its keys runs
 * the method for itself alone.
 *
 * @param evictions holds the keys, and never applies them
 * @param outer the evictor that this one runs inside
 */
record RunningEvictor(Transaction evictions, @Nullable RunningEvictor outer) {

    /** Notes what the evictor would evict if it failed now, which covers whatever its result turns out to be. */
    @SuppressWarnings("FutureReturnValueIgnored") // An open transaction only notes the evictions.
    static RunningEvictor start(ReturnShape.Ending ending, @Nullable RunningEvictor outer) {
        Transaction evictions = new Transaction(false, false, Transaction.UNKNOWN_START);
        ending.ended(TransactionScope.of(evictions), false, null);
        return new RunningEvictor(evictions, outer);
    }

    /** Returns the evictions of these evictors and of all that they run inside. */
    static List<Transaction> evictionsOf(@Nullable RunningEvictor one, @Nullable RunningEvictor other) {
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

    void end() {
        evictions.discardEvictions();
    }
}
