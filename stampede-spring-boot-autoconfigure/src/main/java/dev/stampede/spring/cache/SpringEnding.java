package dev.stampede.spring.cache;

import dev.stampede.core.invalidation.OpenTransactions;
import dev.stampede.spring.operation.AfterCall;

/** What one of Spring's operations does after its method. It may need the result, and never the user. */
@FunctionalInterface
interface SpringEnding extends AfterCall {

    /** A failure evicts nothing. */
    @Override
    default void noteEvictions(OpenTransactions open) {}

    @Override
    default boolean needsElements() {
        return true;
    }

    @Override
    default boolean usesUser() {
        return false;
    }

    @Override
    default AfterCall as(Object authentication) {
        return this;
    }
}
