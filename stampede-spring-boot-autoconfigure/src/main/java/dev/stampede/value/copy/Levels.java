package dev.stampede.value.copy;

/** Finds the {@link Level} of each object in a graph. */
final class Levels {

    private Levels() {}

    static void rate(Graph graph) throws UnshareableException {
        for (Node node : graph.childrenFirst) {
            rate(node);
        }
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
            node.level = own.max(ofParts(backing));
            backing.level = node.level;
        } else {
            node.level = own.max(ofParts(node));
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

    private static Level ofParts(Node node) {
        Level level = Level.IMMUTABLE;
        for (Object part : node.parts) {
            if (part instanceof Node child) {
                level = level.max(child.level);
            }
        }
        return level;
    }
}
