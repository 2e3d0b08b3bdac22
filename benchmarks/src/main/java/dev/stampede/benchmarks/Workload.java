package dev.stampede.benchmarks;

import java.util.function.LongFunction;

/**
 * A call that JMH repeats, given the number of a key.
 *
 * @param keys how many keys it cycles through, a power of two; or 0 for a new key each time
 * @param loading whether every call must load, rather than none once the keys are warm
 */
record Workload(long keys, boolean loading, LongFunction<?> call, LongFunction<?> expected) {

    static final int KEYS = 1024;

    /** Calls that find a {@link Product} stored. */
    static Workload hits(LongFunction<?> call) {
        return new Workload(KEYS, false, call, Product::of);
    }

    /** Returns the number of the first key, before the mask. */
    long first() {
        return keys == 0 ? Database.newIds(1L << 32) : 0;
    }

    long mask() {
        return keys - 1;
    }

    /** Calls every key once, or some new ones, and checks the results. */
    void verify() {
        long first = first();
        for (long id = first; id < first + (keys == 0 ? KEYS : keys); id++) {
            Case.expect("The result for " + id, expected.apply(id), call.apply(id));
        }
    }
}
