package dev.stampede.value.codec;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/** Arrays of primitives, as the Base64 of their big-endian bytes. */
final class Packed {
    private Packed() {}

    /** Null unless the type is such an array. */
    static @Nullable Form form(Class<?> type) {
        if (type == byte[].class) {
            return form(byte[].class, 1, ByteBuffer::put, ByteBuffer::get);
        } else if (type == short[].class) {
            return form(
                    short[].class,
                    2,
                    (b, a) -> b.asShortBuffer().put(a),
                    (b, a) -> b.asShortBuffer().get(a));
        } else if (type == char[].class) {
            return form(
                    char[].class,
                    2,
                    (b, a) -> b.asCharBuffer().put(a),
                    (b, a) -> b.asCharBuffer().get(a));
        } else if (type == int[].class) {
            return form(
                    int[].class,
                    4,
                    (b, a) -> b.asIntBuffer().put(a),
                    (b, a) -> b.asIntBuffer().get(a));
        } else if (type == long[].class) {
            return form(
                    long[].class,
                    8,
                    (b, a) -> b.asLongBuffer().put(a),
                    (b, a) -> b.asLongBuffer().get(a));
        } else if (type == float[].class) {
            return form(
                    float[].class,
                    4,
                    (b, a) -> b.asFloatBuffer().put(a),
                    (b, a) -> b.asFloatBuffer().get(a));
        } else if (type == double[].class) {
            return form(
                    double[].class,
                    8,
                    (b, a) -> b.asDoubleBuffer().put(a),
                    (b, a) -> b.asDoubleBuffer().get(a));
        }
        return type == boolean[].class ? form(boolean[].class, 1, Packed::put, Packed::get) : null;
    }

    private static <A> Form form(
            Class<A> type, int width, BiConsumer<ByteBuffer, A> put, BiConsumer<ByteBuffer, A> get) {
        return new Form(
                type.getName(),
                (out, array) -> {
                    byte[] bytes = new byte[Math.multiplyExact(width, Array.getLength(array))];
                    put.accept(ByteBuffer.wrap(bytes), type.cast(array));
                    out.writeBinary(bytes);
                },
                in -> {
                    byte[] bytes = Json.at(in, JsonToken.VALUE_STRING).getBinaryValue();
                    // Rounds up, so that a partial element fails to read.
                    A array = type.cast(Array.newInstance(type.getComponentType(), (bytes.length + width - 1) / width));
                    get.accept(ByteBuffer.wrap(bytes), array);
                    return array;
                });
    }

    private static void put(ByteBuffer buffer, boolean[] flags) {
        for (boolean flag : flags) {
            buffer.put((byte) (flag ? 1 : 0));
        }
    }

    private static void get(ByteBuffer buffer, boolean[] flags) {
        for (int i = 0; i < flags.length; i++) {
            flags[i] = buffer.get() != 0;
        }
    }
}
