package dev.stampede.value.copy;

import java.lang.reflect.Type;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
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
    private final boolean holdsEntity;

    /** The mutable objects, whose other parts are shared by all copies. Null if there are none. */
    private final @Nullable Node plan;

    private final @Nullable Recipe recipe;

    private Snapshot(
            @Nullable Object master, long weight, boolean holdsEntity, @Nullable Node plan, @Nullable Recipe recipe) {
        this.holdsEntity = holdsEntity;
        this.master = master;
        this.weight = BYTES + weight;
        this.plan = plan;
        this.recipe = recipe;
    }

    /** Keeps a private copy of the mutable parts of {@code value}, which the caller may go on using. */
    public static Snapshot take(@Nullable Object value) throws UnshareableException {
        return of(Graph.of(value));
    }

    /** As {@link #take}. Afterwards the graph is that of the snapshot's master. */
    public static Snapshot of(Graph graph) throws UnshareableException {
        Object top = graph.root(Long.MAX_VALUE);
        if (!(top instanceof Node whole)) {
            return new Snapshot(top, Scale.leaf(top), false, null, null);
        }
        long weight = Scale.weigh(graph);
        boolean holdsEntity = graph.nodes.stream().anyMatch(node -> Entities.isEntity(node.source));
        if (whole.level == Level.IMMUTABLE) {
            return new Snapshot(whole.source, weight, holdsEntity, null, null);
        }
        List<Node> plan = plan(graph);
        Node root = plan.get(0);
        Object[] made = new Recipe(root, graph.size()).runChecked();
        graph.adopt(made);
        if (root.level == Level.READ_ONLY) {
            return new Snapshot(graph.value(), weight, holdsEntity, null, null);
        }
        plan.removeIf(node -> node.level == Level.READ_ONLY);
        boolean tree = graph.depth <= SHALLOW;
        for (Node node : plan) {
            link(node, child -> child.level == Level.READ_ONLY ? made[child.id] : child);
            if (node.shape instanceof PrimitiveArray) {
                node.parts[0] = made[node.id]; // until now, the caller's array
            }
            node.source = null;
            node.parent = null;
            tree &= !node.aliased;
        }
        for (int id = 0; id < plan.size(); id++) {
            plan.get(id).id = id;
        }
        return new Snapshot(
                graph.value(),
                weight + Scale.plan(plan),
                holdsEntity,
                root,
                tree ? null : new Recipe(root, plan.size()));
    }

    /** Hands everyone the same object, whatever it holds. Never throws, and loads nothing lazy. */
    public static Snapshot sharing(@Nullable Object value) {
        boolean[] holdsEntity = {false};
        long weight = Scale.weighAnything(value, part -> holdsEntity[0] |= Entities.isEntity(part));
        return new Snapshot(value, weight, holdsEntity[0], null, null);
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

    /** Returns a snapshot of the same value that hands everyone one object, as {@link #sharing} does. */
    public Snapshot shared() {
        return plan == null ? this : sharing(master);
    }

    /** Returns whether the value is, or holds at any depth, a JPA entity. A hit asks this, so it only reads a field. */
    public boolean holdsEntity() {
        return holdsEntity;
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

    /** Returns a twin of each node that has to be copied. They hold one another, and the immutable objects. */
    private static List<Node> plan(Graph graph) {
        Node[] twins = new Node[graph.size()];
        List<Node> plan = new ArrayList<>();
        for (Node node : graph.nodes) {
            if (node.level != Level.IMMUTABLE) {
                twins[node.id] = node.twin();
                plan.add(twins[node.id]);
            }
        }
        plan.forEach(twin -> link(twin, child -> child.level == Level.IMMUTABLE ? child.source : twins[child.id]));
        return plan;
    }

    /** Replaces each node among a node's parts. */
    private static void link(Node node, Function<Node, @Nullable Object> replacement) {
        node.flat = true;
        for (int i = 0; i < node.parts.length; i++) {
            if (node.parts[i] instanceof Node child) {
                node.parts[i] = replacement.apply(child);
                node.flat &= !(node.parts[i] instanceof Node);
            }
        }
    }
}
