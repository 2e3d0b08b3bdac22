package dev.stampede.value.bytes;

import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A buffer that grows up to a limit, and which {@link Input} reads. Small numbers and Latin-1 text take least room. */
public final class Output {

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
        byte[] target = bytes;
        int end = size;
        for (; (value & ~0x7FL) != 0; value >>>= 7) {
            target[end++] = (byte) (value | 0x80);
        }
        target[end] = (byte) value;
        size = end + 1;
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

    public Output writeDouble(double value) {
        return writeFixed(Double.doubleToRawLongBits(value));
    }

    public Output writeBytes(byte[] array) {
        writeUnsigned(array.length).claim(array.length).put(array);
        return this;
    }

    /** Writes the length and a bit that tells wide text, then each character. A charset would lose lone surrogates. */
    @SuppressWarnings("deprecation") // The method is exact for Latin-1, and copies in bulk.
    public Output writeString(String text) {
        int length = text.length();
        if (isLatin1(text)) {
            writeUnsigned(2L * length).reserve(length);
            text.getBytes(0, length, bytes, size);
            size += length;
        } else {
            writeUnsigned(2L * length + 1);
            for (int i = 0; i < length; i++) {
                writeUnsigned(text.charAt(i));
            }
        }
        return this;
    }

    /** The JIT drops this loop for a string that the JVM keeps in bytes. */
    private static boolean isLatin1(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0xFF) {
                return false;
            }
        }
        return true;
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
            throw new BufferOverflowException();
        }
        byte[] finished = Arrays.copyOf(bytes, size + Integer.BYTES);
        ByteBuffer.wrap(finished).putInt(size, Input.checksum(finished, size));
        return finished;
    }

    private void reserve(long length) {
        if (length > bytes.length - size) {
            if (size > limit || length > limit) {
                throw new BufferOverflowException();
            }
            bytes = Arrays.copyOf(bytes, Math.toIntExact(size + Math.max(length, size)));
        }
    }
}
