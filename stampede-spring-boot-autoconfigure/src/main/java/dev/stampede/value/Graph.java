package dev.stampede.value;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value, taken apart: by walking it, or node by node by a decoder. For use by one thread. */
public final class Graph {
    /** The most objects on one path from the root. */
    public static final int MAX_DEPTH = 1000;

    final List<Node> nodes = new ArrayList<>();
    int depth;
    private @Nullable Object root;

    /** Takes a value apart, unless it has more than {@code maxParts} parts in all. */
    public static Graph of(@Nullable Object value, long maxParts) throws UnshareableException {
        return new Walker(maxParts).walk(value);
    }

    /** Clears the cached hash codes in a graph that was made by walking, since they hold only in this JVM. */
    public void forgetHashes() throws UnshareableException {
        for (Node node : nodes) {
            try {
                if (node.shape instanceof Bean bean && node.source != null) {
                    bean.forgetHashes(node.source, node.parts);
                }
            } catch (ReflectiveOperationException | Refusal failure) {
                throw Refusal.at(node.parent, node.index, failure);
            }
        }
    }

    /** A node, or the value itself if it has no parts. */
    public @Nullable Object root() {
        return root;
    }

    public void setRoot(@Nullable Object root) {
        this.root = root;
    }

    public int size() {
        return nodes.size();
    }

    /** Adds a node that is the part at {@code index} of {@code parent}. Its own parts are still to be set. */
    public Node add(Shape shape, @Nullable Node parent, int index) {
        Node node = new Node(shape, Box.NO_PARTS, nodes.size(), parent, index);
        nodes.add(node);
        return node;
    }

    /** An earlier node, for a further part to refer to. */
    public Node alias(int id) {
        Node node = nodes.get(id);
        node.aliased = true;
        return node;
    }

    /** Puts a new value together, and checks that each object holds what it was given. */
    public @Nullable Object build() throws UnshareableException {
        return root instanceof Node node ? new Recipe(node, size()).runChecked()[node.id] : root;
    }
}
