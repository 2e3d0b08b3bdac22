package dev.stampede.spring.transaction;

import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An evictor whose method has not ended. It may have written already, so a call that it makes for one of its keys runs
 * the method for itself alone. It also hears how the transactions end that its method begins on its thread.
 */
public final class RunningEvictor {

    /** What may have become of a transaction's writes, from the least to the most. */
    enum Writes {
        NO_TRANSACTION,
        ROLLED_BACK,
        COMMIT_FAILED,
        COMMITTED
    }

    /** With these failures of a commit, the database has turned the writes down. With others it may have saved them. */
    private static final Set<String> REFUSALS = Set.of(
            "org.springframework.dao.ConcurrencyFailureException",
            "org.springframework.dao.DataIntegrityViolationException");

    /** This holds the keys, and never applies them. */
    private final Transaction evictions = new Transaction(false, false, Transaction.UNKNOWN_START);

    private final @Nullable RunningEvictor outer;
    private volatile Writes writes = Writes.NO_TRANSACTION;

    private RunningEvictor(@Nullable RunningEvictor outer) {
        this.outer = outer;
    }

    /** Notes what an evictor evicts into the scope that it is given, without applying any of it. */
    public static RunningEvictor start(Consumer<OpenTransactions> evictInto, @Nullable RunningEvictor outer) {
        RunningEvictor evictor = new RunningEvictor(outer);
        evictInto.accept(OpenTransactions.of(evictor.evictions));
        return evictor;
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

    /** Returns the evictor that this one runs inside. */
    public @Nullable RunningEvictor outer() {
        return outer;
    }

    /** Tells this evictor, and all that it runs inside, how a read-write transaction of their thread has ended. */
    void transactionEnded(Writes outcome) {
        for (RunningEvictor next = this; next != null; next = next.outer) {
            next.writes = outcome.compareTo(next.writes) > 0 ? outcome : next.writes;
        }
    }

    /**
     * Returns the transactions that hold whatever the method wrote before it failed.
     *
     * @param joined those that it was called in; null if there are none
     * @param own the one that it declares
     */
    public @Nullable OpenTransactions afterFailure(
            @Nullable OpenTransactions joined, @Nullable OwnTransaction own, @Nullable Throwable failure) {
        if (writes == Writes.NO_TRANSACTION) {
            return joined;
        }
        boolean undone = writes == Writes.ROLLED_BACK || (writes == Writes.COMMIT_FAILED && isRefusal(failure));
        if (undone && (own == null || !own.coversMethod())) {
            // The method may also have written outside the transactions that it began.
            return joined;
        }
        Transaction ended = undone ? Transaction.UNDONE : Transaction.ENDED;
        return joined == null ? OpenTransactions.of(ended) : joined.withEnded(ended);
    }

    /** Goes by names, because the application need not have Spring's data access classes. */
    private static boolean isRefusal(@Nullable Throwable failure) {
        return failure != null
                && Stream.<Class<?>>iterate(failure.getClass(), Objects::nonNull, Class::getSuperclass)
                        .anyMatch(type -> REFUSALS.contains(type.getName()));
    }

    public void end() {
        evictions.discardEvictions();
    }
}
