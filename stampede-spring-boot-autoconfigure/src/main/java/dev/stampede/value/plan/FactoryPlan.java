package dev.stampede.value.plan;

import java.lang.reflect.Type;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The plan of an object that is made from all its parts at once, through its public API. */
class FactoryPlan extends Plan {

    /** Returns a new array with the parts of an object. */
    interface Reader<T> {
        @Nullable
        Object[] parts(T value);
    }

    /** Makes an object from an array that it may keep. */
    interface Maker {
        Object create(@Nullable Object[] parts);
    }

    private final Reader<Object> reader;
    private final Maker factory;
    private boolean isKey;

    @SuppressWarnings("unchecked") // A plan is found by the class of what it is given.
    <T> FactoryPlan(String name, Class<T> type, Mutability how, List<Type> slots, Reader<T> reader, Maker factory) {
        super(name, type, how, ALL, slots, Risk.NONE);
        this.reader = (Reader<Object>) reader;
        this.factory = factory;
    }

    /** Makes the parts the object's key. It is called while the table is made. */
    FactoryPlan keyedByParts() {
        isKey = true;
        return this;
    }

    @Override
    public @Nullable Function<Object, @Nullable Object[]> key() {
        return isKey ? reader::parts : null;
    }

    @Override
    public @Nullable Object[] parts(Object value) {
        return reader.parts(value);
    }

    @Override
    public Object create(@Nullable Object[] parts) throws Throwable {
        return factory.create(Node.values(parts, 0));
    }
}
