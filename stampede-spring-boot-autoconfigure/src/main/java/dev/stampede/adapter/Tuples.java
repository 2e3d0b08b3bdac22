package dev.stampede.adapter;

import dev.stampede.ValueAdapter;
import dev.stampede.value.plan.Refusal;
import jakarta.persistence.criteria.Selection;

/** Refuses the parts of a parsed query, by which a JPQL {@code Tuple} finds its values, with advice that fits. */
final class Tuples {

    private Tuples() {}

    static ValueAdapter<Selection<?>, Selection<?>> adapter() {
        return new SimpleAdapter<>(Selection.class, false, Tuples::refuse, Tuples::refuse);
    }

    private static Selection<?> refuse(Selection<?> selection) {
        throw new Refusal("is part of the query behind a Tuple. Select a record, an interface or an Object[]");
    }
}
