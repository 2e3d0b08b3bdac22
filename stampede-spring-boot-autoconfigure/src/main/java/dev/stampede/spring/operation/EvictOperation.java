package dev.stampede.spring.operation;

import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.spring.expression.CurrentUser;
import dev.stampede.spring.expression.Evaluator;
import dev.stampede.spring.expression.Inputs;
import dev.stampede.spring.expression.KeyEvaluator;
import dev.stampede.spring.expression.KeyType;
import dev.stampede.spring.expression.TagsExpression;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The eviction of a key, a name or tags that an annotation declares. Whatever goes wrong, it evicts more rather than
 * less, says so once, and never throws.
 *
 * @param key a {@link KeyEvaluator} or {@link TagsExpression}; null for all entries
 * @param each the position of the {@code @Each} parameter, or -1
 * @param scoped false if it evicts in every scope
 */
public record EvictOperation(
        String label,
        Supplier<EvictionTarget> name,
        @Nullable Evaluator key,
        @Nullable Evaluator condition,
        int each,
        boolean scoped)
        implements WriteOperation {

    /** One element's arguments, with whether the condition held and what its keys were before the method, where known. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Candidate(
            @Nullable Object[] args, boolean held, @Nullable List<Object> keys) {}

    /** Fails unless the name has a reader that the key fits. */
    @Override
    public void check() {
        Objects.requireNonNull(name.get());
    }

    @Override
    public AfterCall prepare(Object target, @Nullable Object[] args, BooleanSupplier inCall) {
        CurrentUser user = Inputs.NONE.and(key).and(condition).user();
        List<?> ids = each < 0 ? null : Batch.elements(args, each);
        List<@Nullable Object[]> calls = new ArrayList<>(1);
        for (Object id : ids == null ? Collections.singleton(null) : ids) {
            @Nullable Object[] one = args.clone();
            if (each >= 0) {
                one[each] = id;
            }
            calls.add(one);
        }
        Object bound = user == null ? target : CurrentUser.bind(target, user.authentication(target));
        return new Pending(this, bound, scope(), calls, inCall);
    }

    private @Nullable Object scope() {
        try {
            return scoped ? name.get().scope() : null;
        } catch (RuntimeException e) {
            return null;
        }
    }

    /** What one call evicts when it ends. */
    private static final class Pending implements AfterCall {

        private final EvictOperation eviction;
        private final EvictionTarget name;
        private final Object target;
        private final @Nullable Object scope;
        private final BooleanSupplier inCall;
        private final List<Candidate> candidates = new ArrayList<>(1);

        Pending(
                EvictOperation eviction,
                Object target,
                @Nullable Object scope,
                List<@Nullable Object[]> calls,
                BooleanSupplier inCall) {
            this.eviction = eviction;
            this.name = eviction.name.get();
            this.target = target;
            this.scope = scope;
            this.inCall = inCall;
            boolean awaitsResult = needsResult(eviction.condition);
            for (@Nullable Object[] args : calls) {
                candidates.add(new Candidate(args, !awaitsResult && holds(args, null), keysBefore(args)));
            }
        }

        @Override
        public boolean usesUser() {
            return Inputs.NONE.and(eviction.key).and(eviction.condition).user() != null;
        }

        @Override
        public AfterCall as(Object authentication) {
            List<@Nullable Object[]> calls =
                    candidates.stream().map(Candidate::args).toList();
            return usesUser()
                    ? new Pending(eviction, CurrentUser.bind(target, authentication), scope, calls, inCall)
                    : this;
        }

        @Override
        public CompletableFuture<?> ended(
                @Nullable OpenTransactions transaction, boolean hasResult, @Nullable Object result) {
            Object content = DeclaredTypes.content(result);
            List<Candidate> due = new ArrayList<>(candidates);
            due.removeIf(candidate -> !candidate.held && !holdsAfter(candidate, hasResult, content));
            if (due.isEmpty()) {
                return CompletableFuture.completedFuture(null);
            }
            Evaluator key = eviction.key;
            String reason;
            try {
                if (hasResult || !needsResult(key == null ? eviction.condition : key)) {
                    return key == null
                            ? name.evictAll(transaction)
                            : name.evict(keys(key, due, content), scope, transaction);
                }
                reason = "its method failed, and so gave no #result. Evict by the arguments where you can, or make the"
                        + " method @Transactional: a rollback evicts nothing.";
            } catch (UncacheableException e) {
                reason = String.valueOf(e.getMessage());
            } catch (RuntimeException e) {
                reason = (key instanceof TagsExpression ? "a tag" : "its key") + " failed with "
                        + e.getClass().getName();
            }
            return hasResult
                    ? name.evictAllInstead(eviction.label, reason, transaction)
                    : name.evictAllUnlessUndone(eviction.label, reason, transaction);
        }

        private static boolean needsResult(@Nullable Evaluator expression) {
            return expression != null && expression.inputs().result();
        }

        private @Nullable List<Object> keysBefore(@Nullable Object[] args) {
            Evaluator key = eviction.key;
            try {
                return key == null || key.inputs().result() || !canEvaluate(key) ? null : evaluate(key, args, null);
            } catch (RuntimeException e) {
                return null; // It is tried again at the end.
            }
        }

        /** Returns the keys from before and after the method, which may have changed an id. */
        private Set<Object> keys(Evaluator key, List<Candidate> due, @Nullable Object result) {
            Set<Object> keys = new LinkedHashSet<>();
            for (Candidate candidate : due) {
                List<Object> after = canEvaluate(key) && mayHaveChanged(key, candidate)
                        ? evaluate(key, candidate.args, result)
                        : candidate.keys;
                if (after == null) {
                    throw new UncacheableException("its key or tag needs the caller's thread, where it had no value"
                            + " yet. Use only the arguments and #result there.");
                }
                keys.addAll(Objects.requireNonNullElse(candidate.keys, after));
                keys.addAll(after);
            }
            return keys;
        }

        /** The commonest key is an argument that cannot change, such as an id. */
        private static boolean mayHaveChanged(Evaluator key, Candidate candidate) {
            Object id = key instanceof KeyEvaluator one && one.argument() >= 0 ? candidate.args[one.argument()] : null;
            return candidate.keys == null || id == null || !DeclaredTypes.isImmutable(id.getClass());
        }

        /** Throws if the key's value shows what its declared type did not: it fits no reader. */
        private List<Object> evaluate(Evaluator expression, @Nullable Object[] args, @Nullable Object result) {
            if (expression instanceof TagsExpression tags) {
                return tags.evaluate(target, args, result);
            }
            KeyEvaluator key = (KeyEvaluator) expression;
            Object value = key.evaluate(target, args, result);
            if (name.misfit(KeyType.ofValue(value)) != null) {
                throw new UncacheableException("its key fits no reader. Give it the reader's key; to evict one key for"
                        + " each element of a parameter, mark that with @Each.");
            }
            return List.of(EvictionTarget.evictionKey(key.keyOf(value)));
        }

        private boolean holdsAfter(Candidate candidate, boolean hasResult, @Nullable Object result) {
            Evaluator condition = Objects.requireNonNull(eviction.condition);
            return condition.inputs().result()
                    ? !hasResult || holds(candidate.args, result)
                    : canEvaluate(condition) && holds(candidate.args, result);
        }

        private boolean holds(@Nullable Object[] args, @Nullable Object result) {
            Evaluator condition = eviction.condition;
            try {
                return condition == null || !canEvaluate(condition) || condition.holds(target, args, result);
            } catch (RuntimeException e) {
                return true;
            }
        }

        private boolean canEvaluate(Evaluator expression) {
            return !expression.inputs().context() || inCall.getAsBoolean();
        }
    }
}
