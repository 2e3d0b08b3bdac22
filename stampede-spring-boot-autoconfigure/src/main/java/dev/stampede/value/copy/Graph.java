package dev.stampede.value.copy;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value and the objects in it, for a snapshot and the codec to use in turn. It is taken apart once: by the first of
 * them that needs it, or node by node as it is decoded. For use by one thread at a time.
 */
public final class Graph {

    /** The most objects on one path from the root. */
    public static final int MAX_DEPTH = 1000;

    /** In the order in which they were met, which is that of their ids. */
    final List<Node> nodes = new ArrayList<>();

    final List<Node> childrenFirst = new ArrayList<>();
    int depth;

    private @Nullable Object value;
    private @Nullable Object root;
    private boolean apart;

    private Graph(@Nullable Object value) {
        this.value = value;
    }

    /** Returns the graph of a value, and does no work yet. */
    public static Graph of(@Nullable Object value) {
        return new Graph(value);
    }

    /** Returns a graph for a decoder to {@link #add} to, and then to {@link #build}. */
    public static Graph empty() {
        return new Graph(null);
    }

    /** The value. Once a snapshot is taken this is its master, which must only be read. */
    public @Nullable Object value() {
        return value;
    }

    /** Returns the value's node, or the value if it has no parts. A walk gives up beyond {@code maxParts} parts. */
    public @Nullable Object root(long maxParts) throws UnshareableException {
        if (!apart) {
            root = new Walker(this, maxParts).walk(value);
            Levels.rate(this);
            apart = true;
        }
        return root;
    }

    public int size() {
        return nodes.size();
    }

    /** Clears the cached hash codes among the parts, since they hold only in this JVM. */
    public void forgetHashes() throws UnshareableException {
        for (Node node : nodes) {
            try {
                if (node.shape instanceof Bean bean && node.source != null) {
                    bean.forgetHashes(node.source, node.parts);
                } else if (node.shape instanceof Subclass subclass) {
                    subclass.members.requireNoTransientContent(node.parts, subclass.heads);
                }
            } catch (ReflectiveOperationException | Refusal failure) {
                throw Refusal.at(node.parent, node.index, failure);
            }
        }
    }

    /** Adds a node that is the part at {@code index} of {@code parent}. It has no parts until it is closed. */
    public Node add(Shape shape, @Nullable Node parent, int index) {
        Node node = new Node(shape, nodes.size(), parent, index);
        nodes.add(node);
        depth = Math.max(depth, node.depth);
        return node;
    }

    /** Gives a node its parts, after all nodes that were added below it have theirs. */
    public Node close(Node node, @Nullable Object[] parts) {
        node.parts = parts;
        childrenFirst.add(node);
        return node;
    }

    /** An earlier node, for a further part to refer to. */
    public Node alias(int id) {
        Node node = nodes.get(id);
        node.aliased = true;
        return node;
    }

    /** Puts a decoded value together only to check that each object holds what it was given. */
    public void check(@Nullable Object decoded) throws UnshareableException {
        if (decoded instanceof Node top) {
            make(top);
        }
    }

    /** As {@link #check}, and returns the graph of the value that it made. */
    public Graph build(@Nullable Object decoded) throws UnshareableException {
        if (!(decoded instanceof Node top)) {
            return of(decoded);
        }
        Object[] made = make(top);
        adopt(made);
        for (Node node : nodes) {
            if (node.shape instanceof Bean bean && bean.replacedAPart(made[node.id], node.parts)) {
                // The nodes do not show what the constructor put there, which could be mutable.
                return of(value);
            }
        }
        root = top;
        Levels.rate(this);
        apart = true;
        return this;
    }

    private Object[] make(Node top) throws UnshareableException {
        return new Recipe(top, size()).runChecked();
    }

    /** Makes each node stand for the object at its id, if there is one, so that none refers to a caller's. */
    void adopt(@Nullable Object[] made) {
        for (Node node : nodes) {
            if (made[node.id] != null) {
                node.source = made[node.id];
                if (node.shape instanceof PrimitiveArray) {
                    node.parts[0] = made[node.id];
                }
            }
        }
        value = nodes.get(0).source;
    }
}
