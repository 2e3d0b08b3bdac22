package dev.stampede.aop;

import dev.stampede.aop.expression.Evaluator;
import dev.stampede.aop.expression.KeyExpression;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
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

    /** One key's arguments, with whether the condition held and what the key was before the method, where known. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Candidate(
            @Nullable Object[] args, boolean held, @Nullable Object key) {}

    /** Fails unless the name has a reader that the key fits. */
    void check() {
        Objects.requireNonNull(name.get());
    }

    /** Notes what a call is going to evict, before the method can change its arguments or leave its thread. */
    ReturnShape.Ending prepare(Object target, @Nullable Object[] args) {
        Name cache = name.get();
        Object scope = scope(cache);
        List<Candidate> candidates = candidates(target, args);
        Thread caller = Thread.currentThread();
        return (transaction, hasResult, result) -> {
            Object content = Types.content(result);
            List<Candidate> due = new ArrayList<>(candidates);
            due.removeIf(candidate -> !candidate.held && !holds(target, candidate.args, hasResult, content));
            if (due.isEmpty()) {
                return CompletableFuture.completedFuture(null);
            }
            Set<Object> keys = keys(target, due, Thread.currentThread() == caller, hasResult, content);
            return keys == null ? cache.evictAll(transaction) : cache.evict(keys, scope, transaction);
        };
    }

    private static @Nullable Object scope(Name cache) {
        try {
            return cache.scope();
        } catch (RuntimeException e) {
            return null;
        }
    }

    private List<Candidate> candidates(Object target, @Nullable Object[] args) {
        List<Candidate> candidates = new ArrayList<>(1);
        for (Object id : each >= 0 && args[each] instanceof Collection<?> ids ? ids : Collections.singleton(null)) {
            @Nullable Object[] one = args.clone();
            if (each >= 0) {
                one[each] = id;
            }
            boolean held = (condition == null || !condition.usesResult()) && holds(target, one, false, null);
            candidates.add(new Candidate(one, held, keyBefore(target, one)));
        }
        return candidates;
    }

    private @Nullable Object keyBefore(Object target, @Nullable Object[] args) {
        try {
            return key == null || key.usesResult() ? null : key.key(target, args, null);
        } catch (RuntimeException e) {
            return null; // It is tried again at the end.
        }
    }

    /** Returns the keys from before and after the method, which may have changed an id; null for the whole name. */
    private @Nullable Set<Object> keys(
            Object target, List<Candidate> due, boolean onCallersThread, boolean hasResult, @Nullable Object result) {
        if (key == null || (key.usesResult() && !hasResult)) {
            return null;
        }
        Set<Object> keys = new LinkedHashSet<>();
        try {
            for (Candidate candidate : due) {
                if (candidate.key != null) {
                    keys.add(candidate.key);
                }
                if (onCallersThread || !key.usesContext()) {
                    keys.add(key.key(target, candidate.args, result));
                } else if (candidate.key == null) {
                    return null;
                }
            }
            return keys;
        } catch (RuntimeException e) {
            if (hasResult && warned.compareAndSet(false, true)) {
                LOG.warn(label + " evicts all of '" + name.get().cache.name() + "', because its key failed with "
                        + e.getClass().getName());
            }
            return null;
        }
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
