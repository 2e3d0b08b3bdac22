package dev.stampede.value.codec;

/** A value cannot be written or read exactly. The message gives the reason and the fix, and holds no data. */
public final class CodecException extends Exception {
    private static final long serialVersionUID = 1;

    CodecException(String message) {
        super(message, null, false, false);
    }
}
