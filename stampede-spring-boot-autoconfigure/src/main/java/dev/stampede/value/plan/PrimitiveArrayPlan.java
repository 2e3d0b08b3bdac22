package dev.stampede.value.plan;

import static java.util.Objects.requireNonNull;

import dev.stampede.value.bytes.Input;
import dev.stampede.value.bytes.Output;
import java.lang.reflect.Array;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The plan of an array of primitives. Its one part is a private array to copy from. */
public final class PrimitiveArrayPlan extends Plan {

    PrimitiveArrayPlan(Class<?> type) {
        super(type.getName(), type, Mutability.MUTABLE, ALL, List.of(type), Risk.NONE);
    }

    /** Returns how the contents of an array of this type are stored. */
    static Scalar<?> contents(Class<?> type) {
        return type == byte[].class
                ? new Scalar<>(null, byte[].class).stored(Output::writeBytes, Input::readBytes)
                : new Scalar<Object>(null, type).stored(PrimitiveArrayPlan::write, in -> read(in, type));
    }

    @Override
    public @Nullable Object[] parts(Object value) {
        return new Object[] {copy(value)};
    }

    @Override
    public Object create(@Nullable Object[] parts) {
        return copy(requireNonNull(parts[0]));
    }

    @Override
    public Mutability mutability(@Nullable Object[] parts) {
        return Array.getLength(parts[0]) == 0 ? Mutability.IMMUTABLE : Mutability.MUTABLE;
    }

    @Override
    public long bytes(@Nullable Object[] parts) {
        return 16 + (long) Types.width(type.getComponentType()) * Array.getLength(parts[0]);
    }

    private Object copy(Object array) {
        if (array instanceof byte[] bytes) {
            return bytes.clone();
        }
        int length = Array.getLength(array);
        Object copy = Array.newInstance(type.getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        return copy;
    }

    /** Writes the arrays that tend to be large, such as embeddings, in bulk, and the others element by element. */
    private static void write(Output out, Object array) {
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
            Scalar<?> element = Scalars.primitive(array.getClass().getComponentType());
            for (int i = 0; i < length; i++) {
                element.write(out, Array.get(array, i));
            }
        }
    }

    private static Object read(Input in, Class<?> type) {
        int length = in.readCount();
        Object array = Array.newInstance(type.getComponentType(), length);
        if (array instanceof float[] floats) {
            in.take(4L * length).asFloatBuffer().get(floats);
        } else if (array instanceof double[] doubles) {
            in.take(8L * length).asDoubleBuffer().get(doubles);
        } else if (array instanceof int[] ints) {
            in.take(4L * length).asIntBuffer().get(ints);
        } else if (array instanceof long[] longs) {
            in.take(8L * length).asLongBuffer().get(longs);
        } else {
            Scalar<?> element = Scalars.primitive(type.getComponentType());
            for (int i = 0; i < length; i++) {
                Array.set(array, i, element.read(in));
            }
        }
        return array;
    }
}
