package dev.stampede.aop;

import dev.stampede.aop.expression.Evaluator;
import dev.stampede.aop.expression.KeyExpression;
import dev.stampede.core.Transaction;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * One {@code @CoalescedEvict}, resolved. Whatever goes wrong, it evicts more rather than less, and never throws.
 *
 * @param key null for all entries
 * @param each the position of the {@code @Each} parameter, or -1
 */
record Eviction(
        String label,
        Supplier<Name> name,
        @Nullable KeyExpression key,
        @Nullable Evaluator condition,
        int each,
        AtomicBoolean warned) {

    private static final Log LOG = LogFactory.getLog(Eviction.class);

    /** Fails unless the name has a reader that the key fits. */
    void check() {
        Objects.requireNonNull(name.get());
    }

    /** Notes what a call is going to evict, before the method can change its arguments or leave its thread. */
    Shape.Ending prepare(Object target, @Nullable Object[] args) {
        Name cache = name.get();
        Object scope = scope(cache);
        Set<Object> before = new LinkedHashSet<>();
        boolean usesResult = (key != null && key.usesResult()) || (condition != null && condition.usesResult());
        boolean dueBefore = !usesResult && collectQuietly(before, target, args);
        Thread caller = Thread.currentThread();
        return (transaction, hasResult, result) -> {
            Set<Object> keys = new LinkedHashSet<>(before);
            boolean hasContext = key == null || !key.usesContext() || Thread.currentThread() == caller;
            if (dueBefore && !hasContext) {
                return evict(cache, keys, scope, transaction);
            }
            try {
                // The arguments are read again, since the method may have given one its id.
                boolean due = collect(keys, target, args, hasResult, Types.content(result)) || dueBefore;
                return !due
                        ? CompletableFuture.completedFuture(null)
                        : hasContext ? evict(cache, keys, scope, transaction) : cache.evictAll(transaction);
            } catch (RuntimeException e) {
                if (hasResult && warned.compareAndSet(false, true)) {
                    LOG.warn(label + " evicts all of '" + cache.cache.name() + "', because its key failed with "
                            + e.getClass().getName());
                }
                return cache.evictAll(transaction);
            }
        };
    }

    private CompletableFuture<?> evict(
            Name cache, Set<Object> keys, @Nullable Object scope, @Nullable Transaction transaction) {
        return key == null ? cache.evictAll(transaction) : cache.evict(keys, scope, transaction);
    }

    private static @Nullable Object scope(Name cache) {
        try {
            return cache.scope();
        } catch (RuntimeException e) {
            return null;
        }
    }

    private boolean collectQuietly(Set<Object> keys, Object target, @Nullable Object[] args) {
        try {
            return collect(keys, target, args, false, null);
        } catch (RuntimeException e) {
            return false; // It is tried again at the end.
        }
    }

    /** Adds the keys for which the condition holds, and returns whether there was one. */
    private boolean collect(
            Set<Object> keys, Object target, @Nullable Object[] args, boolean hasResult, @Nullable Object result) {
        boolean due = false;
        @Nullable Object[] one = args.clone();
        for (Object id : each >= 0 && args[each] instanceof Collection<?> ids ? ids : Collections.singleton(null)) {
            if (each >= 0) {
                one[each] = id;
            }
            if (holds(target, one, hasResult, result)) {
                due = true;
                if (key != null && key.usesResult() && !hasResult) {
                    throw new IllegalStateException("There is no #result");
                } else if (key != null) {
                    keys.add(key.key(target, one, result));
                }
            }
        }
        return due;
    }

    private boolean holds(Object target, @Nullable Object[] args, boolean hasResult, @Nullable Object result) {
        try {
            return condition == null
                    || (condition.usesResult() && !hasResult)
                    || Boolean.TRUE.equals(condition.evaluate(target, args, result));
        } catch (RuntimeException e) {
            return true;
        }
    }
}
