package dev.stampede.spring.expression;

import org.jspecify.annotations.Nullable;

/** Computes the key of a call. {@link #evaluate} gives the value that the key is made of. Thread-safe. */
public interface KeyEvaluator extends Evaluator {

    /** Returns the key that an eviction names, for a value that {@link #evaluate} gave. */
    Object keyOf(@Nullable Object value);

    /** Returns the key of a reader's entry, which may be a variant of the key that evicts it. */
    Object entryKey(@Nullable Object scope, Object target, @Nullable Object[] args);

    /** Returns whether it gives the keys of Spring's cache abstraction, whose rules then apply to the call. */
    default boolean isSprings() {
        return false;
    }

    /** Returns the position of the argument that is the whole key, or -1. */
    default int argument() {
        return -1;
    }
}
