package dev.stampede.value;

import java.lang.reflect.Type;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A value as it was when its load ended. Safe for use by many threads. */
public final class Snapshot {
    private static final int BYTES = 32;

    /** Up to this depth, a graph without aliasing is copied by plain recursion. */
    private static final int SHALLOW = 32;

    private final @Nullable Object master;
    private final long weight;

    /** The mutable objects, whose other parts are shared by all copies. Null if there are none. */
    private final @Nullable Node plan;

    private final @Nullable Recipe recipe;

    private Snapshot(@Nullable Object master, long weight, @Nullable Node plan, @Nullable Recipe recipe) {
        this.master = master;
        this.weight = BYTES + weight;
        this.plan = plan;
        this.recipe = recipe;
    }

    /** Keeps a private copy of the mutable parts of {@code value}, which the caller may go on using. */
    public static Snapshot of(@Nullable Object value) throws UnshareableException {
        if (value == null || Kinds.of(value.getClass()) == Kind.LEAF) {
            return new Snapshot(value, Scale.leaf(value), null, null);
        }
        Graph graph = Graph.of(value, Long.MAX_VALUE);
        long weight = Scale.weigh(graph);
        Node root = graph.nodes.get(0);
        if (root.level == Level.IMMUTABLE) {
            return new Snapshot(root.source, weight, null, null);
        }
        List<Node> nodes = graph.nodes;
        settle(nodes, Level.IMMUTABLE, node -> node.source);
        Object[] made = new Recipe(root, nodes.size()).runChecked();
        Object master = made[root.id];
        if (root.level == Level.READ_ONLY) {
            return new Snapshot(master, weight, null, null);
        }
        for (Node node : nodes) {
            node.source = null;
            if (node.shape instanceof PrimitiveArray) {
                node.parts[0] = made[node.id]; // until now, the caller's array
            }
        }
        settle(nodes, Level.READ_ONLY, node -> made[node.id]);
        boolean tree = graph.depth <= SHALLOW && nodes.stream().noneMatch(Node::isAliased);
        return new Snapshot(master, weight + Scale.plan(nodes), root, tree ? null : new Recipe(root, nodes.size()));
    }

    /** Hands everyone the same object, whatever it holds. Never throws, and loads nothing lazy. */
    public static Snapshot sharing(@Nullable Object value) {
        return new Snapshot(value, Scale.weighAnything(value), null, null);
    }

    /** Why no value of a declared type can be shared, or null. */
    public static @Nullable String objection(Type declared) {
        return declared == void.class || declared == Void.class ? "void is not a value" : Live.objection(declared);
    }

    /** A private copy, or the same object each time if it is deeply immutable. */
    public @Nullable Object get() {
        return plan == null ? master : copy(plan);
    }

    /** The master, which must only be read. */
    public @Nullable Object peek() {
        return master;
    }

    /** The estimated bytes that this snapshot retains. */
    public long weight() {
        return weight;
    }

    private @Nullable Object copy(Node root) {
        try {
            return recipe == null ? Node.value(root) : recipe.run()[root.id];
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            throw new UndeclaredThrowableException(checked);
        }
    }

    /** Replaces each node of one level with an object that all copies will share, and renumbers the rest. */
    private static void settle(List<Node> nodes, Level level, Function<Node, @Nullable Object> shared) {
        nodes.removeIf(node -> node.level == level);
        for (Node node : nodes) {
            node.flat = true;
            for (int i = 0; i < node.parts.length; i++) {
                if (node.parts[i] instanceof Node child && child.level == level) {
                    node.parts[i] = shared.apply(child);
                }
                node.flat &= !(node.parts[i] instanceof Node);
            }
        }
        for (int id = 0; id < nodes.size(); id++) {
            nodes.get(id).id = id;
        }
    }
}
