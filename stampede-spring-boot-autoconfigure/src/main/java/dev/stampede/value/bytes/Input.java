package dev.stampede.value.bytes;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** Reads what an {@link Output} wrote. Malformed bytes end in an unchecked exception, before any large allocation. */
public final class Input {

    private final byte[] bytes;
    private final int end;
    private int position;

    /** Checks the checksum at the end of the bytes. */
    public Input(byte[] bytes) {
        this.bytes = bytes;
        this.end = bytes.length - Integer.BYTES;
        require(ByteBuffer.wrap(bytes).getInt(end) == checksum(bytes, end));
    }

    public static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new IllegalArgumentException();
        }
    }

    static int checksum(byte[] bytes, int length) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, 0, length);
        return (int) checksum.getValue();
    }

    public int remaining() {
        return end - position;
    }

    public long readUnsigned() {
        int at = position;
        long next = bytes[at++];
        long value = next & 0x7F;
        for (int shift = 7; next < 0; shift += 7) {
            next = bytes[at++];
            value |= (next & 0x7F) << shift;
        }
        position = at;
        return value;
    }

    public int readTag() {
        return Math.toIntExact(readUnsigned());
    }

    public long readLong() {
        long value = readUnsigned();
        return (value >>> 1) ^ -(value & 1);
    }

    public int readInt() {
        return Math.toIntExact(readLong());
    }

    /** Reads the number of things that follow, each of which takes at least a byte. */
    public int readCount() {
        return available(readUnsigned());
    }

    public long readFixed() {
        return take(Long.BYTES).getLong();
    }

    public double readDouble() {
        return Double.longBitsToDouble(readFixed());
    }

    public byte[] readBytes() {
        int length = readCount();
        position += length;
        return Arrays.copyOfRange(bytes, position - length, position);
    }

    @SuppressWarnings("deprecation") // The constructor is exact for Latin-1, and the only one that the JIT inlines.
    public String readString() {
        long header = readUnsigned();
        int length = available(header >>> 1);
        if ((header & 1) == 0) {
            position += length;
            return new String(bytes, 0, position - length, length);
        }
        char[] characters = new char[length];
        for (int i = 0; i < length; i++) {
            characters[i] = (char) readUnsigned();
        }
        return new String(characters);
    }

    /** Returns a view of the next {@code length} bytes. */
    public ByteBuffer take(long length) {
        ByteBuffer view = ByteBuffer.wrap(bytes, position, available(length));
        position += (int) length;
        return view;
    }

    private int available(long length) {
        require(length >= 0 && length <= remaining());
        return (int) length;
    }
}
