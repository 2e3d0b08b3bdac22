package dev.stampede.spring.intercept;

import dev.stampede.core.Variant;
import dev.stampede.spring.expression.CurrentUser;
import dev.stampede.spring.operation.ReadOperation;
import dev.stampede.spring.operation.Separation;
import dev.stampede.value.key.Keys;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one call, and what they took from its thread. Another thread has the call's context if it gives the same.
 *
 * @param target what expressions get as their target, which is bound to the call's user if they mention one
 * @param list holds null for a key that bypasses Stampede
 * @param subscribersUser whether the user is a subscriber's rather than a thread's
 */
record CallKeys(
        ReadOperation operation,
        @Nullable Object scope,
        Object target,
        List<@Nullable Object> list,
        boolean subscribersUser) {

    CallKeys(ReadOperation operation, @Nullable Object scope, Object target, List<@Nullable Object> list) {
        this(operation, scope, target, list, false);
    }

    int size() {
        return list.size();
    }

    int[] positions() {
        return IntStream.range(0, list.size()).toArray();
    }

    /** Returns whether the call has anything to share. */
    boolean isKeyed() {
        return !list.isEmpty() && list.get(0) != null;
    }

    /** Returns false if the method's keys need a scope, and the call has none. */
    boolean hasScopeIfNeeded() {
        return scope != null || !operation.scoped();
    }

    /** Returns what tells the call's context from others, or null if it has nothing that a thread could lack. */
    @Nullable
    Object context() {
        boolean hasKeys = operation.keysReadThread() && list.stream().anyMatch(Objects::nonNull);
        return scope == null && !hasKeys ? null : Arrays.asList(Keys.of(scope), hasKeys ? list : null);
    }

    /** Returns whether this thread gives the scope that the call had, and its keys at these positions. */
    boolean matchThread(int[] positions, IntFunction<@Nullable Object[]> argumentsAt) {
        try {
            return hasScope() && Arrays.stream(positions).allMatch(position -> hasKey(position, argumentsAt));
        } catch (RuntimeException e) {
            return false; // A scope or an expression that worked for the caller fails here.
        }
    }

    private boolean hasScope() {
        // A method may inherit the scope while a call is under way, whose keys then do not hold it.
        Object here = scope == null && !operation.scoped() ? null : operation.scope();
        return (here == null || scope == null) ? here == scope : Keys.of(here).equals(Keys.of(scope));
    }

    private boolean hasKey(int position, IntFunction<@Nullable Object[]> argumentsAt) {
        // The copy of a HashSet may have an order, and so give a variant of the caller's key.
        Object key = list.get(position);
        Object here = subscribersUser ? target : CurrentUser.unbind(target);
        return key == null
                || (Separation.isFor(key, scope, here)
                        && Objects.equals(
                                Variant.plain(key),
                                Variant.plain(operation.evaluateKey(scope, here, argumentsAt.apply(position)))));
    }
}
