package dev.stampede.spring.operation;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What a method that writes does to the cache: an eviction or a put. */
@FunctionalInterface
public interface WriteOperation {

    /**
     * Notes what a call is going to do, before the method can change its arguments or leave its thread.
     *
     * @param inCall tells whether the current thread is still in the call, and so has the call's context
     * @return null if there is nothing to do when the method ends
     */
    @Nullable
    AfterCall prepare(Object target, @Nullable Object[] args, BooleanSupplier inCall);

    /** Fails if start-up has shown the operation to be a mistake. */
    default void check() {}
}
