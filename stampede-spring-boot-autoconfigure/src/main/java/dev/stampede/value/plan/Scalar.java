package dev.stampede.value.plan;

import static java.util.Objects.requireNonNull;

import dev.stampede.value.bytes.Input;
import dev.stampede.value.bytes.Output;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The plan of an immutable object that has no parts: one of the JDK's value types, or a constant. It is described while
 * its table is made, and never changes afterwards. By default a value takes 24 bytes, and its key is its text.
 */
@SuppressWarnings("unchecked") // A plan is found by the class of what it is given.
public final class Scalar<T> extends Plan {

    private @Nullable StoredForm<T> form;
    private long bytes = 24;
    private @Nullable ToLongFunction<T> size;
    private @Nullable Function<T, @Nullable Object[]> key = value -> new Object[] {value.toString()};
    private @Nullable T instance;

    Scalar(@Nullable String name, Class<? extends T> type) {
        super(name, type, Mutability.IMMUTABLE, ALL, List.of(), Risk.NONE);
    }

    /** Returns the plan of one object, such as an enum constant, which is stored as its name alone. */
    public static Scalar<?> constant(String name, Object instance) {
        Scalar<Object> scalar = new Scalar<>(name, instance.getClass());
        scalar.instance = instance;
        return scalar.weighs(0).key(null);
    }

    Scalar<T> stored(StoredForm<T> form) {
        this.form = form;
        return this;
    }

    Scalar<T> weighs(int bytes) {
        this.bytes = bytes;
        return this;
    }

    Scalar<T> weighs(ToLongFunction<T> size) {
        this.size = size;
        return this;
    }

    Scalar<T> key(@Nullable Function<T, @Nullable Object[]> parts) {
        this.key = parts;
        return this;
    }

    @Override
    public @Nullable Function<Object, @Nullable Object[]> key() {
        return (Function<Object, @Nullable Object[]>) key;
    }

    /** Returns the object if this is the plan of a constant, and otherwise null. */
    public @Nullable T instance() {
        return instance;
    }

    public void write(Output out, Object value) {
        if (form != null) {
            form.write(out, value);
        }
    }

    public Object read(Input in) {
        return form != null ? form.read(in) : requireNonNull(instance);
    }

    /** Estimates the bytes that a value retains. */
    public long size(Object value) {
        return size == null ? bytes : size.applyAsLong((T) value);
    }

    @Override
    public @Nullable Object[] parts(Object value) {
        return NO_PARTS;
    }

    @Override
    public Object create(@Nullable Object[] parts) {
        throw new UnsupportedOperationException("A scalar is shared, and never made from parts");
    }
}
