package dev.stampede.value.copy;

import org.jspecify.annotations.Nullable;

/** Why one object cannot be copied. Whoever knows where the object is turns this into the checked exception. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    Refusal(String predicate) {
        super(predicate, null, false, false);
    }

    /** Blames a part of {@code parent}, or the root. Another exception's message may hold data, so it is left out. */
    static UnshareableException at(@Nullable Node parent, int index, Throwable failure) {
        if (failure instanceof OutOfMemoryError error) {
            throw error;
        }
        String predicate = failure instanceof Refusal
                ? failure.getMessage()
                : "could not be copied (" + failure.getClass().getName() + ")";
        return new UnshareableException(Node.path(parent, index) + " " + predicate);
    }
}
