package dev.stampede.value.copy;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One object, taken apart. Each part is null, an object that needs no copy, or another node. */
public final class Node {
    static final int BYTES = 48;
    private static final int LABELS_SHOWN = 12;

    /** Where the object was first met, for messages. A snapshot's plan forgets it. */
    @Nullable
    Node parent;

    final int index;
    final int depth;

    // Written only while the graph or the plan is made, by the thread that makes it.
    Shape shape;

    @Nullable
    Object[] parts = Box.NO_PARTS;

    int id;

    @Nullable
    Object source;

    Level level = Level.MUTABLE;
    boolean aliased;
    boolean flat;

    Node(Shape shape, int id, @Nullable Node parent, int index) {
        this.shape = shape;
        this.id = id;
        this.parent = parent;
        this.index = index;
        this.depth = parent == null ? 1 : parent.depth + 1;
    }

    /** Returns a node like this, with an array of its own for the same parts. */
    Node twin() {
        Node twin = new Node(shape, id, parent, index);
        twin.parts = parts.clone();
        twin.source = source;
        twin.level = level;
        twin.aliased = aliased;
        return twin;
    }

    public Shape shape() {
        return shape;
    }

    /** The node's own array, which must only be read. */
    public @Nullable Object[] parts() {
        return parts;
    }

    /** The node's position in its graph. */
    public int id() {
        return id;
    }

    /** Whether more than one part refers to this node. */
    public boolean isAliased() {
        return aliased;
    }

    /** The field path of a part of {@code parent}, such as {@code Order.lines[].product}, or of the root. */
    public static String path(@Nullable Node parent, int index) {
        Deque<String> labels = new ArrayDeque<>();
        String root = "the value";
        for (Node node = parent; node != null; index = node.index, node = node.parent) {
            labels.push(node.shape.label(index));
            root = node.shape.type().getSimpleName();
        }
        List<String> shown = labels.stream().limit(LABELS_SHOWN).toList();
        return root + String.join("", shown) + (labels.size() > LABELS_SHOWN ? "..." : "");
    }

    /** The object for a part. A node is copied, which is right only in a graph that has no aliasing. */
    static @Nullable Object value(@Nullable Object part) throws Throwable {
        if (part instanceof Node node) {
            return node.flat ? node.shape.makeFlat(node.parts) : node.shape.make(node.parts);
        }
        return part;
    }

    /** A new array with the objects for the parts, starting at {@code from}. */
    static @Nullable Object[] values(@Nullable Object[] parts, int from) throws Throwable {
        @Nullable Object[] values = new Object[parts.length - from];
        for (int i = 0; i < values.length; i++) {
            values[i] = value(parts[from + i]);
        }
        return values;
    }
}
