package dev.stampede.value.copy;

import dev.stampede.StampedeException;
import dev.stampede.value.plan.Refusal;

/** A snapshot can no longer be copied, as when a record's constructor checks the time. The entry is of no more use. */
public final class CopyFailedException extends StampedeException {

    private static final long serialVersionUID = 1;

    CopyFailedException(Throwable failure) {
        super("A cached result can no longer be rebuilt: " + Refusal.of(failure).getMessage());
    }
}
