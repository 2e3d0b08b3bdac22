package dev.stampede.spring.transaction;

import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.core.invalidation.Transaction;
import dev.stampede.core.time.Scheduler;
import dev.stampede.spring.settings.Classpath;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * Tells the engine which of an application's transactions and persistence contexts a call runs in. The application
 * need not have any of the libraries involved.
 */
public final class Transactions {

    private static final boolean PRESENT = OwnTransaction.POSSIBLE;
    private static final boolean REACTIVE = PRESENT && Classpath.has("reactor.core.publisher.Mono");
    private static final boolean JDBC =
            PRESENT && Classpath.has("org.springframework.jdbc.datasource.ConnectionHolder");
    private static final boolean JPA = JDBC
            && Classpath.has("jakarta.persistence.EntityManager")
            && Classpath.has("org.springframework.orm.jpa.EntityManagerHolder");

    private static final Set<String> TIMEOUTS = Set.of(
            "org.springframework.transaction.TransactionTimedOutException", "org.hibernate.TransactionException");

    /** The evictors that are running on a thread, the innermost first. */
    @SuppressWarnings("ThreadLocalUsage") // Each application has one.
    public final ThreadLocal<@Nullable RunningEvictor> evictors = new ThreadLocal<>();

    public final @Nullable ReactiveTransactions reactive;

    private final @Nullable PersistenceContexts contexts;
    private final @Nullable ThreadTransactions threads;

    public Transactions(Scheduler scheduler) {
        contexts = JPA ? new PersistenceContexts(scheduler) : null;
        threads = PRESENT ? new ThreadTransactions(scheduler, contexts, evictors) : null;
        reactive = REACTIVE ? new ReactiveTransactions(scheduler) : null;
    }

    /** Makes a transaction manager or an entity manager factory tell what it begins. Other beans are left alone. */
    public static void watch(Object bean, Supplier<Transactions> application) {
        if (REACTIVE) {
            ReactiveTransactions.watch(bean, () -> Objects.requireNonNull(application.get().reactive));
        }
        if (PRESENT) {
            ThreadTransactions.watch(bean, () -> Objects.requireNonNull(application.get().threads));
        }
        if (JPA) {
            PersistenceContexts.watch(bean, () -> Objects.requireNonNull(application.get().contexts));
        }
    }

    /** Returns whether a failure may come from the state of the caller's transaction, such as its timeout. */
    public static boolean mayHaveCaused(Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        // The SQL states are: an invalid transaction state, a rollback, and a cancelled statement.
        return TIMEOUTS.contains(cause.getClass().getName())
                || cause instanceof SQLTimeoutException
                || (cause instanceof SQLException sql
                        && String.valueOf(sql.getSQLState()).matches("25...|40...|57014"));
    }

    /** Returns the open transactions of this thread that are not suspended. */
    public List<OpenTransaction> onThread() {
        return threads == null ? List.of() : threads.open();
    }

    /** Returns what decides whether a call may have a stored value. It is cheaper than {@link #forLoad}. */
    public @Nullable OpenTransactions forHit(
            List<OpenTransaction> open, @Nullable OwnTransaction own, List<Transaction> runningEvictors) {
        return open.isEmpty() && runningEvictors.isEmpty()
                ? null
                : new OpenTransactions(transactions(joined(open, own)), runningEvictors, false);
    }

    /** Returns everything that a call's method would run in, or null if that is nothing. */
    public @Nullable OpenTransactions forLoad(
            List<OpenTransaction> open, @Nullable OwnTransaction own, List<Transaction> runningEvictors) {
        Collection<Object> resources = threads == null ? List.of() : threads.resources();
        if (open.isEmpty() && runningEvictors.isEmpty() && resources.isEmpty()) {
            return null;
        }
        List<OpenTransaction> joined = joined(open, own);
        List<Transaction> parts = transactions(joined);
        boolean holdsConnection = false;
        List<OpenTransaction> unexamined = new ArrayList<>(joined);
        // A JTA transaction, for one, has no resource of its own and takes in all others.
        boolean anyResourceMayJoin = open.stream().anyMatch(each -> each.resource() == null);
        for (Object bound : resources) {
            BoundResource resource = resource(bound);
            boolean known = uses(open, bound);
            if (resource == null || (known && !uses(joined, bound))) {
                continue;
            }
            unexamined.removeIf(each -> each.resource() == bound);
            holdsConnection |= resource.holdsConnection();
            boolean unseenTransaction = !known && !anyResourceMayJoin && resource.isInTransaction();
            Transaction reads = unseenTransaction ? Transaction.ENDED : resource.reads();
            if (reads != null) {
                parts.add(reads);
            }
        }
        holdsConnection |= !unexamined.isEmpty();
        return parts.isEmpty() && runningEvictors.isEmpty() && !holdsConnection
                ? null
                : new OpenTransactions(parts, runningEvictors, holdsConnection);
    }

    /**
     * Returns what an eviction waits for, or null if it applies at once.
     *
     * @param maybeEnclosing see {@link OpenTransactions#maybeEnclosing}
     */
    public @Nullable OpenTransactions forEviction(
            List<OpenTransaction> open, @Nullable OwnTransaction own, List<Transaction> maybeEnclosing) {
        List<OpenTransaction> joined = joined(open, own);
        if (joined.isEmpty() && maybeEnclosing.isEmpty()) {
            return null;
        }
        List<Transaction> parts = transactions(joined);
        // Unless it has joined one of these, the method's own transaction is over when the method returns.
        if (joined.isEmpty() || (own != null && joined.stream().noneMatch(own::hasSameOwner))) {
            parts.add(Transaction.ENDED);
        }
        return new OpenTransactions(parts, List.of(), false, maybeEnclosing);
    }

    private @Nullable BoundResource resource(Object bound) {
        BoundResource context = contexts == null ? null : contexts.of(bound);
        return context == null && JDBC ? JdbcResource.of(bound) : context;
    }

    private static List<OpenTransaction> joined(List<OpenTransaction> open, @Nullable OwnTransaction own) {
        return own == null || !own.suspends() || open.isEmpty()
                ? open
                : open.stream().filter(each -> !own.hasSameOwner(each)).toList();
    }

    private static boolean uses(List<OpenTransaction> open, Object resource) {
        return open.stream().anyMatch(each -> each.resource() == resource);
    }

    private static List<Transaction> transactions(List<OpenTransaction> open) {
        List<Transaction> transactions = new ArrayList<>();
        open.forEach(each -> transactions.add(each.transaction().orEnded()));
        return transactions;
    }
}
