package dev.stampede.spring.transaction;

import dev.stampede.core.invalidation.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * A transaction that a call runs in.
 *
 * @param owner is equal for transactions that can suspend one another; see {@link OwnTransaction#owner}
 * @param resource what its manager has bound to the thread, if that is known
 */
public record OpenTransaction(
        Transaction transaction, Object owner, @Nullable Object resource) {}
