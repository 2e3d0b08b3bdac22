package dev.stampede.value.codec;

import dev.stampede.value.bytes.Output;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/** Writes stored values by hand, with a valid checksum, as a faulty or different release might. */
final class Stored {

    private Stored() {}

    /** A number is written as it is, and a string as text. */
    static byte[] of(Object... tokens) {
        Output out = new Output(16, Integer.MAX_VALUE).writeUnsigned(Format.VERSION);
        for (Object token : tokens) {
            if (token instanceof String text) {
                out.writeString(text);
            } else {
                out.writeUnsigned(((Number) token).longValue());
            }
        }
        return out.finish();
    }

    /** Changes the bytes before the checksum, and gives them a new one. */
    static byte[] edit(byte[] stored, UnaryOperator<byte[]> change) {
        byte[] body = change.apply(Arrays.copyOf(stored, stored.length - Integer.BYTES));
        Output out = new Output(16, Integer.MAX_VALUE);
        out.claim(body.length).put(body);
        return out.finish();
    }
}
