package dev.stampede.metrics;

import dev.stampede.core.FailureKind;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a load ended. */
enum LoadOutcome {
    SUCCESS,
    FAILURE,

    /** Its leader was stopped, which says nothing about the health of what it loads from. */
    CANCELLED;

    private final String tag = name().toLowerCase(Locale.ROOT);

    static LoadOutcome of(@Nullable Throwable failure) {
        if (failure == null) {
            return SUCCESS;
        }
        return FailureKind.of(failure, true) == FailureKind.FAILURE ? FAILURE : CANCELLED;
    }

    /** Returns the value of the {@code outcome} tag. */
    String tag() {
        return tag;
    }
}
