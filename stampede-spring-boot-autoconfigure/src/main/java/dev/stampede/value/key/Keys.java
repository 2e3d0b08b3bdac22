package dev.stampede.value.key;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Turns values into keys: immutable objects that are equal exactly when the values have the same content. A key is a
 * {@code String}, a {@code Long}, a {@code UUID} or an opaque object whose {@code toString} shows no data.
 *
 * <p>Integers of all widths are one key. Lists and arrays go by order, sets and maps by content, records and beans by
 * class and non-transient fields. What that leaves out is in the key's {@linkplain #variant variant}.
 */
public final class Keys {

    private Keys() {}

    /**
     * Returns the key of a value. A key is its own key.
     *
     * @throws dev.stampede.StampedeException if the value has no readable content, is cyclic or is too deep or large
     */
    public static Object of(@Nullable Object value) {
        if (value instanceof String text) {
            KeyNode.addWeight(0, text); // Refuses a text that is beyond the limit by itself.
            return text;
        }
        return value == null ? KeyNode.NULL : KeyReaders.ANY.key(value, 0);
    }

    /** Returns the key of a single part, or else that of the list of parts. The array is not kept. */
    public static Object ofAll(@Nullable Object... parts) {
        return parts.length == 1 ? of(parts[0]) : KeyReaders.ANY.key(parts, 0);
    }

    /** Returns a key within a scope, which may be any value. It never equals a key without a scope. */
    public static Object scoped(Object scope, Object key) {
        return new KeyNode("/scoped", of(scope), of(key));
    }

    /**
     * Returns the key that the first {@code parts} parts of a key would give, in the same scope. Returns null if the key
     * does not have more parts than that.
     */
    public static @Nullable Object prefix(Object key, int parts) {
        if (!(key instanceof KeyNode node)) {
            return null;
        } else if (node.tag.equals("/scoped")) {
            Object prefix = prefix(node.parts[1], parts);
            return prefix == null ? null : scoped(node.parts[0], prefix);
        } else if (!node.tag.equals("/list") || node.parts.length <= parts) {
            return null;
        }
        return parts == 1 ? node.parts[0] : new KeyNode(node.tag, Arrays.copyOf(node.parts, parts));
    }

    /**
     * Returns a key that also tells what this one leaves out although a method may depend on it, or null if it leaves
     * out nothing. That is the order of ordered sets and maps, and the transient fields of beans.
     */
    public static @Nullable Object variant(Object key) {
        return key instanceof KeyNode node ? node.variant : null;
    }

    /**
     * Returns whether a key is <em>loose</em>: its value may equal one with other content, so that evicting by content
     * would miss entries. An object of the application is loose unless its {@code equals} plainly compares each field.
     */
    public static boolean isLoose(Object key) {
        return KeyNode.isLoose(key);
    }

    /** Returns 22 characters from {@code [A-Za-z0-9_-]} that identify a key, alike on every JVM and release. */
    public static String digest(Object key) {
        return KeyDigest.of(of(key));
    }

    /** Estimates the bytes that a key occupies. */
    public static int weight(Object key) {
        return KeyNode.weight(key);
    }

    /** Says why values of a declared type cannot be keys, or returns null if some may be. */
    public static @Nullable String objection(Class<?> declared) {
        return KeyReaders.ANY.objection(declared);
    }
}
