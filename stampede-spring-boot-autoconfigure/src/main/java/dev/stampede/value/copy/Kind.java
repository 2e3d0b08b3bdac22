package dev.stampede.value.copy;

import org.jspecify.annotations.Nullable;

/** How the instances of one class are treated. A {@link Refusal} is thrown for one that cannot be shared. */
interface Kind {
    /** Immutable and without parts. */
    Kind LEAF = value -> null;

    /** The shape of this instance, or null for a leaf. */
    @Nullable
    Shape shape(Object value) throws Throwable;

    /** Instances give way to another object, as a proxy does to its entity. */
    interface StandIn extends Kind {
        Object target(Object value) throws Throwable;

        @Override
        default Shape shape(Object value) {
            throw new Refusal("is a proxy of a proxy");
        }
    }

    static Kind refused(String predicate) {
        return value -> {
            throw new Refusal(predicate);
        };
    }
}
