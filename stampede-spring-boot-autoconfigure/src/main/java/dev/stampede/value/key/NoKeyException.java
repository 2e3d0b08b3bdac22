package dev.stampede.value.key;

import dev.stampede.StampedeException;

/** A value gives no key. The message names its class and the fix, and holds no data. */
public final class NoKeyException extends StampedeException {

    private static final long serialVersionUID = 1;

    NoKeyException(String message) {
        super(message);
    }
}
