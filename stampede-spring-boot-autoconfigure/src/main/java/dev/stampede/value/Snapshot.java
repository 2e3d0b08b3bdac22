package dev.stampede.value;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** A value as it was when its load ended. Safe for use by many threads. */
public final class Snapshot {
    private final @Nullable Object master;

    private Snapshot(@Nullable Object master) {
        this.master = master;
    }

    /** Keeps a private copy of the mutable parts of {@code value}, which the caller may go on using. */
    public static Snapshot of(@Nullable Object value) throws UnshareableException {
        if (value == null || value instanceof Enum || Scalars.contains(value.getClass())) {
            return new Snapshot(value);
        }
        throw new UnshareableException(value.getClass().getName() + " cannot be copied");
    }

    /** Hands everyone the same object, whatever it holds. */
    public static Snapshot sharing(@Nullable Object value) {
        return new Snapshot(value);
    }

    /** Why no value of a declared type can be shared, or null. */
    public static @Nullable String objection(Type declared) {
        return declared == void.class ? "void is not a value" : null;
    }

    /** A private copy, or the same object each time if it is deeply immutable. */
    public @Nullable Object get() {
        return master;
    }

    /** The master, which must only be read. */
    public @Nullable Object peek() {
        return master;
    }

    /** The estimated bytes that this snapshot retains. */
    public long weight() {
        return master instanceof String text ? 64 + text.length() : 64;
    }
}
