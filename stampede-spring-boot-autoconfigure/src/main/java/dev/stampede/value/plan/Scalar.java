package dev.stampede.value.plan;

import static java.util.Objects.requireNonNull;

import dev.stampede.value.bytes.Input;
import dev.stampede.value.bytes.Output;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The plan of an immutable object that has no parts: one of the JDK's value types, or a constant. */
public final class Scalar extends Plan {

    // These are set while the table of scalars is made, and never change afterwards.
    private BiConsumer<Output, Object> writer = (out, value) -> {};
    private Function<Input, ?> reader = in -> requireNonNull(instance());
    private ToLongFunction<Object> size = value -> 24;
    private @Nullable Function<Object, Object[]> key;
    private @Nullable Object instance;

    private Scalar(@Nullable String name, Class<?> type) {
        super(name, type, Mutability.IMMUTABLE, ALL, List.of(), 0);
    }

    /** Returns the plan of one object, such as an enum constant, which is stored as its name alone. */
    static Scalar constant(String name, Object instance) {
        Scalar scalar = new Scalar(name, instance.getClass());
        scalar.instance = instance;
        scalar.size = value -> 0;
        return scalar;
    }

    /** Returns the object if this is the plan of a constant, and otherwise null. */
    public @Nullable Object instance() {
        return instance;
    }

    public void write(Output out, Object value) {
        writer.accept(out, value);
    }

    public Object read(Input in) {
        return reader.apply(in);
    }

    /** Estimates the bytes that a value retains. */
    public long size(Object value) {
        return size.applyAsLong(value);
    }

    /** Returns what gives the parts of a value's key, or null if this table does not say. */
    public @Nullable Function<Object, Object[]> key() {
        return key;
    }

    @Override
    public @Nullable Object[] parts(Object value) {
        return NO_PARTS;
    }

    @Override
    public Object create(@Nullable Object[] parts) {
        throw new UnsupportedOperationException("A scalar is shared, and never made from parts");
    }

    /** Describes one row of the table of scalars. By default a value takes 24 bytes, and its key is its text. */
    @SuppressWarnings("unchecked") // A row is found by the class of what it is given.
    static final class Row<T> {

        final Scalar scalar;

        /** A row without a name is for values that stay in their JVM. */
        Row(@Nullable String name, Class<T> type) {
            scalar = new Scalar(name, type);
            key(value -> new Object[] {value.toString()});
        }

        Row<T> stored(BiConsumer<Output, T> writer, Function<Input, T> reader) {
            scalar.writer = (BiConsumer<Output, Object>) writer;
            scalar.reader = reader;
            return this;
        }

        Row<T> size(ToLongFunction<T> size) {
            scalar.size = (ToLongFunction<Object>) size;
            return this;
        }

        Row<T> key(@Nullable Function<T, Object[]> parts) {
            scalar.key = (Function<Object, Object[]>) parts;
            return this;
        }
    }
}
