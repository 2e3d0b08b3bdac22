package dev.stampede.spring.operation;

import dev.stampede.core.invalidation.OpenTransactions;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What one call does to the cache when its method has ended. */
public interface AfterCall {

    /** Applies it, or leaves that to the end of the transaction. The future never fails. */
    CompletableFuture<?> ended(@Nullable OpenTransactions transaction, boolean hasResult, @Nullable Object result);

    /** Returns whether the result of a {@code Flux} has to be the list of its elements, rather than null. */
    default boolean needsElements() {
        return false;
    }

    /** Returns whether an expression of it mentions the current user. */
    boolean usesUser();

    /** Returns the same for a subscriber that has a user of its own. */
    AfterCall as(Object authentication);

    /** Notes in an open transaction what a failure would evict, which covers whatever the result turns out to be. */
    default void noteEvictions(OpenTransactions open) {
        var unused = ended(open, false, null);
    }
}
