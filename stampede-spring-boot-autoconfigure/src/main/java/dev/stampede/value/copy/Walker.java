package dev.stampede.value.copy;

import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Takes one value apart, into a graph. */
final class Walker {

    private final Graph graph;
    private long partsLeft;

    /** Absent until a second node turns up, which spares a flat record the map. */
    private @Nullable IdentityHashMap<Object, Node> seen;

    Walker(Graph graph, long maxParts) {
        this.graph = graph;
        this.partsLeft = maxParts;
    }

    /** Returns the value's node, or the value if it has no parts. */
    @Nullable
    Object walk(@Nullable Object value) throws UnshareableException {
        try {
            return visit(value, null, 0);
        } catch (StackOverflowError nearlyFull) {
            throw Refusal.at(null, 0, new Refusal("is nested too deeply for this thread's stack"));
        }
    }

    private @Nullable Object visit(@Nullable Object value, @Nullable Node parent, int index)
            throws UnshareableException {
        if (value == null || value instanceof String) {
            return value;
        }
        Node node;
        @Nullable Object[] parts;
        try {
            Object target = value;
            Kind kind = Kinds.of(value.getClass());
            if (kind == Kind.LEAF) {
                return value;
            } else if (!(kind instanceof Shape) && kind instanceof Kind.StandIn standIn) {
                target = standIn.target(value);
                kind = Kinds.of(target.getClass());
            }
            Node known = parent == null ? null : seen().get(target);
            if (known != null) {
                return graph.alias(known.id);
            }
            Shape shape = kind.shape(target);
            if (shape == null) {
                return target;
            }
            node = graph.add(shape, parent, index);
            parts = open(target, node);
        } catch (Throwable failure) {
            throw Refusal.at(parent, index, failure);
        }
        for (int i = 0; i < parts.length; i++) {
            if (!node.shape.isInline(i)) {
                parts[i] = visit(parts[i], node, i);
            }
        }
        return graph.close(node, parts);
    }

    private @Nullable Object[] open(Object source, Node node) throws Throwable {
        if (node.depth > Graph.MAX_DEPTH) {
            throw new Refusal("is nested more than " + Graph.MAX_DEPTH + " objects deep");
        }
        node.source = source;
        node.parts = node.shape.parts(source);
        partsLeft -= node.parts.length;
        if (partsLeft < 0) {
            throw new Refusal("makes the value larger than max-value-size");
        }
        if (seen != null) {
            seen.put(source, node);
        }
        return node.parts;
    }

    private IdentityHashMap<Object, Node> seen() {
        if (seen == null) {
            Node root = graph.nodes.get(0);
            seen = new IdentityHashMap<>();
            seen.put(root.source, root);
        }
        return seen;
    }
}
