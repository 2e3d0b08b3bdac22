package dev.stampede.value.copy;

import dev.stampede.value.plan.Refusal;

/** A value cannot be copied exactly. The message names the place, the reason and the fix, and holds no data. */
public final class UnshareableException extends Exception {

    private static final long serialVersionUID = 1;

    UnshareableException(Throwable failure) {
        super(Refusal.of(failure).getMessage(), null, false, false);
    }
}
