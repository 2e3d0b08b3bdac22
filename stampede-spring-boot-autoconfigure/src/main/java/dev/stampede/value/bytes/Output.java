package dev.stampede.value.bytes;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A growing buffer of bytes, which {@link Input} reads. Small numbers and Latin-1 text take the least room. */
public final class Output {

    /** Thrown once the bytes are known to exceed the limit. */
    public static final class Full extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final int limit;
    private byte[] bytes;
    private int size;

    public Output(int expectedSize, int limit) {
        this.bytes = new byte[expectedSize];
        this.limit = limit;
    }

    /** Writes seven bits to a byte, the lowest first. */
    public Output writeUnsigned(long value) {
        reserve(10);
        while ((value & ~0x7FL) != 0) {
            bytes[size++] = (byte) (value | 0x80);
            value >>>= 7;
        }
        bytes[size++] = (byte) value;
        return this;
    }

    /** Moves the sign to the lowest bit, so that small negative numbers are short too. */
    public Output writeLong(long value) {
        return writeUnsigned((value << 1) ^ (value >> 63));
    }

    public Output writeFixed(long value) {
        claim(Long.BYTES).putLong(value);
        return this;
    }

    public Output writeBytes(byte[] array) {
        writeUnsigned(array.length).claim(array.length).put(array);
        return this;
    }

    /** Writes the length and a bit that tells wide text, then each character. A charset would lose lone surrogates. */
    public Output writeString(String text) {
        int start = size;
        int length = text.length();
        writeUnsigned(2L * length).reserve(length);
        byte[] target = bytes;
        int offset = size;
        int allBits = 0;
        for (int i = 0; i < length; i++) {
            char character = text.charAt(i);
            allBits |= character;
            target[offset + i] = (byte) character;
        }
        if (allBits <= 0xFF) {
            size += length;
        } else {
            target[start] |= 1;
            for (int i = 0; i < length; i++) {
                writeUnsigned(text.charAt(i));
            }
        }
        return this;
    }

    /** Returns a view of the next {@code length} bytes, for the caller to fill. */
    public ByteBuffer claim(long length) {
        reserve(length);
        ByteBuffer view = ByteBuffer.wrap(bytes, size, (int) length);
        size += (int) length;
        return view;
    }

    /** Returns what was written, followed by its checksum. */
    public byte[] finish() {
        if (size > limit - Integer.BYTES) {
            throw new Full();
        }
        byte[] finished = Arrays.copyOf(bytes, size + Integer.BYTES);
        ByteBuffer.wrap(finished).putInt(size, Input.checksum(finished, size));
        return finished;
    }

    private void reserve(long length) {
        if (length > bytes.length - size) {
            if (size > limit || length > limit) {
                throw new Full();
            }
            bytes = Arrays.copyOf(bytes, Math.toIntExact(size + Math.max(length, size)));
        }
    }
}
