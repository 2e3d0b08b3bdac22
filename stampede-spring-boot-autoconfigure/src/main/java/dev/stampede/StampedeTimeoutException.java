package dev.stampede;

import java.time.Duration;

/** A caller waited {@link Coalesced#timeout} for another's load, or for its own turn. Other loads carry on. */
public final class StampedeTimeoutException extends StampedeException {

    private static final long serialVersionUID = 1L;

    /** Creates the exception for a cache's name and its timeout. */
    public StampedeTimeoutException(String name, Duration timeout) {
        super("Gave up on a load of '" + name + "' after waiting " + timeout.toMillis() + " ms");
    }
}
