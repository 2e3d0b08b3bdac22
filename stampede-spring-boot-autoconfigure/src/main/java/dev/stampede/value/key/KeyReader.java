package dev.stampede.value.key;

import dev.stampede.StampedeException;
import org.jspecify.annotations.Nullable;

/** Reads values into keys. A reader of objects that have parts is given the reader of those parts. */
@FunctionalInterface
interface KeyReader {

    /** Returns the key of a value that lies at {@code depth}. */
    Object key(Object value, int depth);

    /** The reader of a class whose values are never keys. The reason continues "it is". */
    record Refusing(String reason) implements KeyReader {
        @Override
        public Object key(Object value, int depth) {
            throw refusal(value, reason);
        }
    }

    /** Returns a reader that refuses each value. Unlike a {@link Refusing} one, it does not stop start-up. */
    static KeyReader uncached(String reason) {
        return (value, depth) -> {
            throw refusal(value, reason);
        };
    }

    static StampedeException refusal(Object value, String reason) {
        return new StampedeException(
                value.getClass().getName() + " cannot be part of a key: it is " + reason + ". " + KeyNode.FIX);
    }

    /** Returns the keys of the parts of a value that lies at {@code depth}. */
    default Object[] keys(@Nullable Object[] parts, int depth) {
        Object[] keys = new Object[parts.length];
        int weight = 0;
        for (int i = 0; i < keys.length; i++) {
            Object part = parts[i];
            keys[i] = part == null ? KeyNode.NULL : key(part, depth + 1);
            weight = KeyNode.addWeight(weight, keys[i]);
        }
        return keys;
    }
}
