package dev.stampede.value.key;

import dev.stampede.StampedeException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Every key but a {@code String}, {@code Long} or {@code UUID}: a tag and the keys of its parts. It is comparable so
 * that a hash table can keep colliding keys in a tree; strings with one hash are easy to make.
 */
sealed class KeyNode implements Comparable<KeyNode> {

    /** A total order of all keys that is the same on every JVM. */
    static final Comparator<Object> ORDER = KeyNode::compare;

    static final KeyNode NULL = new KeyNode("/null");
    static final String FIX = "Give an explicit key of just the values that identify the call, such as an id. On an"
            + " annotation, that is key = \"#id\".";

    private static final int MAX_WEIGHT = 64 << 20;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    /** What the parts mean: a class name, or a word after a slash, which no class name starts with. */
    final String tag;

    final Object[] parts;
    final int weight;
    private final int hash;

    /** What {@link Keys#variant} gives. It has no variant itself. */
    final @Nullable KeyNode variant;

    /** Takes ownership of {@code parts}, which must be keys. */
    KeyNode(String tag, Object... parts) {
        this(tag, parts, null);
    }

    /** {@code detailed} is a key for the same value that tells more about it. */
    KeyNode(String tag, Object[] parts, @Nullable KeyNode detailed) {
        boolean holdsVariant = false;
        long mixed = tag.hashCode();
        int bytes = 48;
        for (Object part : parts) {
            mixed = (mixed ^ hash(part)) * GOLDEN_RATIO;
            mixed ^= mixed >>> 32;
            bytes = addWeight(bytes, part);
            holdsVariant |= part instanceof KeyNode node && node.variant != null;
        }
        this.tag = tag;
        this.parts = parts;
        this.weight = bytes;
        this.hash = (int) ((mixed * GOLDEN_RATIO) >>> 32);
        this.variant = detailed != null ? detailed.exact() : holdsVariant ? withExactParts(tag, parts) : null;
    }

    /** Returns a key that may be {@linkplain Keys#isLoose loose}, which changes neither what it equals nor its digest. */
    static KeyNode of(String tag, Object[] parts, @Nullable KeyNode detailed, boolean loose) {
        return loose ? new Loose(tag, parts, detailed) : new KeyNode(tag, parts, detailed);
    }

    /** Returns the same key, marked as loose. */
    static Object loose(Object key) {
        return key instanceof KeyNode node ? new Loose(node.tag, node.parts, node.variant) : key;
    }

    static boolean isLoose(Object key) {
        if (key instanceof KeyNode node) {
            for (Object part : node.parts) {
                if (isLoose(part)) {
                    return true;
                }
            }
        }
        return key instanceof Loose;
    }

    private KeyNode exact() {
        return variant != null ? variant : this;
    }

    private static KeyNode withExactParts(String tag, Object[] parts) {
        Object[] exact = new Object[parts.length];
        Arrays.setAll(exact, i -> parts[i] instanceof KeyNode node ? node.exact() : parts[i]);
        return new KeyNode(tag, exact);
    }

    static int weight(Object key) {
        if (key instanceof String text) {
            return (int) Math.min(Integer.MAX_VALUE, 40 + 2L * text.length());
        }
        return key instanceof KeyNode node ? node.weight : key instanceof UUID ? 32 : 24;
    }

    /** Adds a part to a running weight. The limit also stops a small graph of shared parts from unfolding forever. */
    static int addWeight(int weight, Object part) {
        return requireWithinLimit(4L + weight + weight(part));
    }

    static int requireWithinLimit(long weight) {
        if (weight > MAX_WEIGHT) {
            throw new StampedeException("The key would take more than 64 MB. " + FIX);
        }
        return (int) weight;
    }

    @Override
    public final boolean equals(Object other) {
        if (!(other instanceof KeyNode node
                && hash == node.hash
                && parts.length == node.parts.length
                && tag.equals(node.tag))) {
            return false;
        }
        // Not Arrays.equals, whose one call of equals serves the whole JVM and so is never inlined.
        for (int i = 0; i < parts.length; i++) {
            Object part = parts[i];
            Object theirs = node.parts[i];
            if (part != theirs && !(part instanceof Long number ? number.equals(theirs) : part.equals(theirs))) {
                return false;
            }
        }
        return true;
    }

    @Override
    public final int hashCode() {
        return hash;
    }

    @Override
    public int compareTo(KeyNode other) {
        int byTag = tag.compareTo(other.tag);
        return byTag != 0 ? byTag : Arrays.compare(parts, other.parts, ORDER);
    }

    @Override
    public String toString() {
        return "Key";
    }

    private static long hash(Object part) {
        if (part instanceof Long number) {
            return number;
        }
        return part instanceof String text ? text.hashCode() : part.hashCode();
    }

    private static int compare(Object a, Object b) {
        if (rank(a) != rank(b)) {
            return Integer.compare(rank(a), rank(b));
        } else if (a instanceof Long number) {
            return number.compareTo((Long) b);
        } else if (a instanceof String text) {
            return text.compareTo((String) b);
        } else if (a instanceof UUID x && b instanceof UUID y) {
            // Spelled out because digests depend on it, and UUID's own order is a known oddity that may change.
            int high = Long.compare(x.getMostSignificantBits(), y.getMostSignificantBits());
            return high != 0 ? high : Long.compare(x.getLeastSignificantBits(), y.getLeastSignificantBits());
        }
        return ((KeyNode) a).compareTo((KeyNode) b);
    }

    private static int rank(Object key) {
        return key instanceof Long ? 0 : key instanceof String ? 1 : key instanceof UUID ? 2 : 3;
    }

    /** The mark is a class, since a field would make every key larger. */
    private static final class Loose extends KeyNode {
        Loose(String tag, Object[] parts, @Nullable KeyNode detailed) {
            super(tag, parts, detailed);
        }
    }
}
