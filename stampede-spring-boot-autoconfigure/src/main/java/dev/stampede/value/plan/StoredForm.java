package dev.stampede.value.plan;

import dev.stampede.value.bytes.Input;
import dev.stampede.value.bytes.Output;
import java.lang.reflect.Array;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** How a value without parts is written as bytes and read again. The forms belong to the format in Redis. */
public record StoredForm<T>(BiConsumer<Output, T> writer, Function<Input, T> reader) {

    static final StoredForm<Boolean> BOOLEAN =
            new StoredForm<>((out, flag) -> out.writeUnsigned(flag ? 1 : 0), in -> in.readUnsigned() != 0);
    static final StoredForm<Character> CHAR = number(character -> character, number -> (char) number);
    static final StoredForm<Byte> BYTE = number(number -> number, number -> (byte) number);
    static final StoredForm<Short> SHORT = number(number -> number, number -> (short) number);
    static final StoredForm<Integer> INT = new StoredForm<>((out, number) -> out.writeLong(number), Input::readInt);
    static final StoredForm<Long> LONG = new StoredForm<>(Output::writeLong, Input::readLong);
    static final StoredForm<Float> FLOAT = number(Float::floatToRawIntBits, bits -> Float.intBitsToFloat((int) bits));
    static final StoredForm<Double> DOUBLE = new StoredForm<>(Output::writeDouble, Input::readDouble);

    private static final Map<Type, StoredForm<?>> PRIMITIVES = Map.of(
            boolean.class, BOOLEAN,
            char.class, CHAR,
            byte.class, BYTE,
            short.class, SHORT,
            int.class, INT,
            long.class, LONG,
            float.class, FLOAT,
            double.class, DOUBLE);

    /** Returns the form of a type that is stored as a whole number. */
    static <T> StoredForm<T> number(ToLongFunction<T> to, LongFunction<T> from) {
        return new StoredForm<>((out, value) -> out.writeLong(to.applyAsLong(value)), in -> from.apply(in.readLong()));
    }

    /** Returns the form of a primitive type, and null for any other. */
    static @Nullable StoredForm<?> ofPrimitive(Type type) {
        return PRIMITIVES.get(type);
    }

    /** Returns the form of an array of primitives. Those that tend to be large, such as embeddings, go in bulk. */
    static StoredForm<?> ofArray(Class<?> component) {
        if (component == byte.class) {
            return new StoredForm<>(Output::writeBytes, Input::readBytes);
        }
        StoredForm<?> element = Objects.requireNonNull(ofPrimitive(component));
        return new StoredForm<Object>(element::writeAll, in -> element.readAll(in, component));
    }

    @SuppressWarnings("unchecked") // A form is found by the class of what it is given.
    public void write(Output out, Object value) {
        writer.accept(out, (T) value);
    }

    public Object read(Input in) {
        return reader.apply(in);
    }

    private void writeAll(Output out, Object array) {
        int length = Array.getLength(array);
        out.writeUnsigned(length);
        if (array instanceof float[] floats) {
            out.claim(4L * length).asFloatBuffer().put(floats);
        } else if (array instanceof double[] doubles) {
            out.claim(8L * length).asDoubleBuffer().put(doubles);
        } else if (array instanceof int[] ints) {
            out.claim(4L * length).asIntBuffer().put(ints);
        } else if (array instanceof long[] longs) {
            out.claim(8L * length).asLongBuffer().put(longs);
        } else {
            for (int i = 0; i < length; i++) {
                write(out, Array.get(array, i));
            }
        }
    }

    private Object readAll(Input in, Class<?> component) {
        int length = in.readCount();
        Object array = Array.newInstance(component, length);
        if (array instanceof float[] floats) {
            in.take(4L * length).asFloatBuffer().get(floats);
        } else if (array instanceof double[] doubles) {
            in.take(8L * length).asDoubleBuffer().get(doubles);
        } else if (array instanceof int[] ints) {
            in.take(4L * length).asIntBuffer().get(ints);
        } else if (array instanceof long[] longs) {
            in.take(8L * length).asLongBuffer().get(longs);
        } else {
            for (int i = 0; i < length; i++) {
                Array.set(array, i, read(in));
            }
        }
        return array;
    }
}
