package dev.stampede.spring.operation;

import dev.stampede.StampedeException;

/**
 * Ends a load whose result Stampede cannot take apart or keep. Each call that needed the load then runs the method for
 * itself, so no caller sees this exception. From the key of an eviction, it makes that evict the whole name.
 */
public final class UncacheableException extends StampedeException {

    private static final long serialVersionUID = 1L;

    /** The reason, which holds no data, continues a sentence that ends in "because". */
    public UncacheableException(String reason) {
        super(reason);
    }
}
