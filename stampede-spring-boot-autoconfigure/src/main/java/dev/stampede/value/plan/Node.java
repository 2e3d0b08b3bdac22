package dev.stampede.value.plan;

import org.jspecify.annotations.Nullable;

/**
 * A mutable object of a snapshot, taken apart. Each part is null, an object that all copies share, or another node.
 * The fields are written only while the snapshot is made, by the thread that makes it.
 */
public final class Node {

    public final Plan plan;
    public @Nullable Object[] parts = Plan.NO_PARTS;

    /** Whether no part is a node. */
    public boolean flat;

    /** Whether more than one part refers to this object. */
    public boolean repeated;

    /** The object that takes this node's place, if it turned out to need no copy. */
    public @Nullable Object shared;

    /** The node's position in a copy plan, or -1 if it is in none. */
    public int id = -1;

    /** Whether the copy plan has the step that makes this object. */
    public boolean planned;

    public Node(Plan plan) {
        this.plan = plan;
    }

    /** Returns the object for a part. It copies a node by recursion, which is right only if no node is repeated. */
    public static @Nullable Object value(@Nullable Object part) throws Throwable {
        return part instanceof Node node ? node.plan.make(node.parts, node.flat) : part;
    }

    /** Returns a new array with the objects for the parts, starting at {@code from}. */
    static @Nullable Object[] values(@Nullable Object[] parts, int from) throws Throwable {
        @Nullable Object[] values = new Object[parts.length - from];
        for (int i = 0; i < values.length; i++) {
            values[i] = value(parts[from + i]);
        }
        return values;
    }
}
