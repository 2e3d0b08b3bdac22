package dev.stampede.spring.transaction;

import dev.stampede.core.invalidation.Transaction;
import org.jspecify.annotations.Nullable;

/** A connection or a persistence context that is bound to the thread, in a transaction or outside any. */
interface BoundResource {

    boolean holdsConnection();

    boolean isInTransaction();

    /** Returns a completed transaction that says whether what is read here may be shared; null if it always may. */
    @Nullable
    Transaction reads();
}
