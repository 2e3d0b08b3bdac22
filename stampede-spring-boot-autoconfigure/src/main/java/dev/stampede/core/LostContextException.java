package dev.stampede.core;

import dev.stampede.StampedeException;

/** A load did not run, because its thread lacks the caller's context. Like an interrupt, this fails no waiter. */
public final class LostContextException extends StampedeException {

    private static final long serialVersionUID = 1L;

    /** Creates the exception. */
    public LostContextException(String message) {
        super(message);
    }
}
