package dev.stampede.value.copy;

/** A value cannot be copied exactly. The message names the field path and the reason, and holds no data. */
public final class UnshareableException extends Exception {
    private static final long serialVersionUID = 1;

    UnshareableException(String message) {
        super(message, null, false, false);
    }
}
