package dev.stampede;

import org.jspecify.annotations.Nullable;

/**
 * A call failed in Stampede rather than in the method: for one, its wait was interrupted or its key could not be
 * computed. The message holds no argument value.
 */
public class StampedeException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** Creates an exception without a cause. */
    public StampedeException(String message) {
        super(message);
    }

    /** Creates an exception with its cause. */
    public StampedeException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
