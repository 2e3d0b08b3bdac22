package dev.stampede.value.copy;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Estimates retained bytes, for a heap with compressed pointers. An object that recurs counts once, unless it is small and seldom. */
final class Scale {
    private static final int UNKNOWN = 64;
    private static final int BOX = 16;
    private static final int RECENT = 256;

    /** So little is not worth a set to find repeats in. */
    private static final int SMALL = 512;

    private @Nullable Set<Object> seen;
    private @Nullable Object @Nullable [] recent;
    private long total;

    private Scale() {}

    static long weigh(Graph graph) {
        Scale scale = new Scale();
        for (Node node : graph.nodes) {
            scale.total += node.shape.bytes(node.parts);
            for (int i = 0; i < node.parts.length; i++) {
                Object part = node.parts[i];
                if (!node.shape.isInline(i) && part != null && !(part instanceof Node)) {
                    scale.addLeaf(part);
                }
            }
        }
        return scale.total;
    }

    /** The size of the nodes themselves. */
    static long plan(List<Node> nodes) {
        long total = 0;
        for (Node node : nodes) {
            total += Node.BYTES + 16 + 4L * node.parts.length;
            for (Object part : node.shape instanceof Bean ? node.parts : Box.NO_PARTS) {
                total += part instanceof Number ? BOX : 0;
            }
        }
        return total;
    }

    /** Weighs a value of any depth, and guesses at what cannot be taken apart. */
    static long weighAnything(@Nullable Object value, Consumer<Object> visitor) {
        Scale scale = new Scale();
        Deque<Object> pending = new ArrayDeque<>();
        for (Object next = value; next != null; next = pending.poll()) {
            visitor.accept(next);
            try {
                scale.add(next, pending);
            } catch (Throwable opaque) {
                scale.total += UNKNOWN + (next instanceof ByteBuffer buffer ? buffer.capacity() : 0);
                if (Fields.isJdk(next.getClass())) {
                    pending.addAll(Internals.of(next));
                }
            }
        }
        return scale.total;
    }

    static long leaf(@Nullable Object value) {
        if (value == null || value instanceof Enum || value instanceof Boolean || value instanceof Class) {
            return 0;
        } else if (value instanceof String text) {
            // One byte a character or two, and finding out which would mean reading them all.
            return 40 + text.length() * 4L / 3;
        } else if (value instanceof BigInteger number) {
            return 56L + number.bitLength() / 8;
        } else if (value instanceof BigDecimal number) {
            return 40 + (number.precision() > 18 ? leaf(number.unscaledValue()) : 0);
        } else if (value instanceof URI uri) {
            return 160 + 2 * leaf(uri.toString());
        }
        return value instanceof LocalDateTime || value instanceof OffsetDateTime || value instanceof ZonedDateTime
                ? 84
                : 24;
    }

    private void add(Object value, Deque<Object> pending) throws Throwable {
        Kind kind = Kinds.of(value.getClass());
        if (kind == Kind.LEAF) {
            addLeaf(value);
        } else if (isNew(value)) {
            if (kind instanceof Kind.StandIn standIn) {
                pending.add(standIn.target(value));
                return;
            }
            Shape shape = requireNonNull(kind.shape(value));
            @Nullable Object[] parts = shape.parts(value);
            total += shape.bytes(parts);
            for (int i = 0; i < parts.length; i++) {
                if (parts[i] != null && !shape.isInline(i)) {
                    pending.add(parts[i]);
                }
            }
        }
    }

    private void addLeaf(Object leaf) {
        long bytes = leaf(leaf);
        if (bytes > 0 && (total + bytes < SMALL || isFirst(leaf, bytes))) {
            total += bytes;
        }
    }

    private boolean isFirst(Object leaf, long bytes) {
        boolean small = bytes < SMALL && (leaf instanceof String || leaf instanceof Number);
        return small ? !isRecent(leaf) : isNew(leaf);
    }

    /** Finds the small leaves that recur often, which are the ones that matter, for much less than a set costs. */
    private boolean isRecent(Object leaf) {
        if (recent == null) {
            recent = new Object[RECENT];
        }
        int slot = (leaf instanceof String text ? roughHash(text) : leaf.hashCode()) & (RECENT - 1);
        boolean found = recent[slot] == leaf;
        recent[slot] = leaf;
        return found;
    }

    /** A new string's own hash code would read all of it. */
    private static int roughHash(String text) {
        int length = text.length();
        return length == 0 ? 0 : 31 * (31 * length + text.charAt(length / 2)) + text.charAt(length - 1);
    }

    private boolean isNew(Object value) {
        if (seen == null) {
            seen = Collections.newSetFromMap(new IdentityHashMap<>());
        }
        return seen.add(value);
    }
}
