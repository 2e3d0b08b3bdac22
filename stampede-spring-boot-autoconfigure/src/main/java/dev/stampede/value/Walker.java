package dev.stampede.value;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes one value apart, and finds the {@link Level} of each object in it. */
final class Walker {
    private final Graph graph = new Graph();
    private final List<Node> childrenFirst = new ArrayList<>();
    private long partsLeft;

    /** Absent until a second node turns up, which spares a flat record the map. */
    private @Nullable IdentityHashMap<Object, Node> seen;

    Walker(long maxParts) {
        this.partsLeft = maxParts;
    }

    Graph walk(@Nullable Object value) throws UnshareableException {
        try {
            graph.setRoot(visit(value, null, 0, 1));
        } catch (StackOverflowError nearlyFull) {
            throw Refusal.at(null, 0, new Refusal("is nested too deeply for this thread's stack"));
        }
        for (Node node : childrenFirst) {
            rate(node);
        }
        return graph;
    }

    private @Nullable Object visit(@Nullable Object value, @Nullable Node parent, int index, int depth)
            throws UnshareableException {
        if (value == null || value instanceof String) {
            return value;
        }
        Node node;
        try {
            Kind kind = Kinds.of(value.getClass());
            if (kind == Kind.LEAF) {
                return value;
            }
            Object target = kind instanceof Kind.StandIn standIn ? standIn.target(value) : value;
            Node known = parent == null ? null : seen().get(target);
            if (known != null) {
                return graph.alias(known.id);
            }
            Shape shape = Kinds.of(target.getClass()).shape(target);
            if (shape == null) {
                return target;
            }
            node = open(target, graph.add(shape, parent, index), depth);
        } catch (Throwable failure) {
            throw Refusal.at(parent, index, failure);
        }
        if (!(node.shape instanceof PrimitiveArray)) {
            for (int i = 0; i < node.parts.length; i++) {
                node.parts[i] = visit(node.parts[i], node, i, depth + 1);
            }
        }
        childrenFirst.add(node);
        return node;
    }

    private Node open(Object source, Node node, int depth) throws Throwable {
        if (depth > Graph.MAX_DEPTH) {
            throw new Refusal("is nested more than " + Graph.MAX_DEPTH + " objects deep");
        }
        graph.depth = Math.max(graph.depth, depth);
        node.source = source;
        node.parts = node.shape.parts(source);
        partsLeft -= node.parts.length;
        if (partsLeft < 0) {
            throw new Refusal("makes the value larger than max-value-size");
        }
        if (seen != null) {
            seen.put(source, node);
        }
        return node;
    }

    private IdentityHashMap<Object, Node> seen() {
        if (seen == null) {
            Node root = graph.nodes.get(0);
            seen = new IdentityHashMap<>();
            seen.put(root.source, root);
        }
        return seen;
    }

    /** A part that is not rated yet closes a cycle, and counts as mutable. */
    private static void rate(Node node) throws UnshareableException {
        Level own = node.shape.level(node.parts);
        if (node.shape.isWrapper()
                && node.parts[0] instanceof Node backing
                && !backing.aliased
                && backing.shape instanceof Container container
                && container.isSafeToRead(backing.parts)) {
            // Only the wrapper can reach a copy of the collection behind it.
            node.level = own.max(levelOfParts(backing));
            backing.level = node.level;
        } else {
            node.level = own.max(levelOfParts(node));
        }
        if (node.shape instanceof Closure && node.level != Level.IMMUTABLE) {
            throw Refusal.at(node.parent, node.index, new Refusal("is a lambda that captures something mutable"));
        }
        if (node.level != Level.MUTABLE && node.shape instanceof Bean bean) {
            Shape constant = bean.constants.holding(node.source);
            if (constant != null) {
                node.shape = constant;
                node.parts = Box.NO_PARTS;
                node.level = Level.IMMUTABLE;
            }
        }
    }

    private static Level levelOfParts(Node node) {
        Level level = Level.IMMUTABLE;
        for (Object part : node.parts) {
            if (part instanceof Node child) {
                level = level.max(child.level);
            }
        }
        return level;
    }
}
