package dev.stampede.value.copy;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The steps that rebuild a graph, with its aliases and cycles. Running them needs neither recursion nor a map, and any
 * number of threads may do so at once.
 *
 * <p>An object is finished before whatever holds it is made. Where a cycle forbids that, all its objects (a strongly
 * connected component, found by Tarjan's algorithm) are created empty and then filled, sets and maps last.
 */
final class Recipe {
    private enum Action {
        MAKE,
        CREATE,
        FILL
    }

    private record Step(Action action, Node node) {}

    private final List<Step> steps;
    private final int size;

    /** The ids of the nodes are below {@code size}. */
    Recipe(Node root, int size) throws UnshareableException {
        this.size = size;
        this.steps = new ArrayList<>(size);
        try {
            new Planner().visit(root);
        } catch (StackOverflowError | Refusal failure) {
            throw Refusal.at(null, 0, failure);
        }
    }

    /** A new object for each node, by id. */
    Object[] run() throws Throwable {
        Object[] made = new Object[size];
        for (Step step : steps) {
            perform(step, made);
        }
        return made;
    }

    /** As {@link #run}, but makes sure that the result is exact. */
    Object[] runChecked() throws UnshareableException {
        Object[] made = new Object[size];
        @Nullable Object[][] given = new Object[size][];
        Node node = steps.get(0).node;
        try {
            for (Step step : steps) {
                node = step.node;
                given[node.id] = perform(step, made);
            }
            for (Step step : steps) {
                node = step.node;
                if (step.action != Action.FILL && !isExact(node, made[node.id], given[node.id])) {
                    throw new Refusal("comes out different when it is rebuilt: a record's constructor changes its"
                            + " arguments, or a key's hash code is not stable");
                }
            }
            return made;
        } catch (Throwable failure) {
            throw Refusal.at(node.parent, node.index, failure);
        }
    }

    private static boolean isExact(Node node, Object made, @Nullable Object[] parts) throws Throwable {
        return node.shape.intact(made, parts) && (node.source == null || node.shape.survives(node.source, made));
    }

    private static @Nullable Object[] perform(Step step, Object[] made) throws Throwable {
        Node node = step.node;
        @Nullable Object[] parts = node.parts;
        for (int i = 0; !node.flat && i < parts.length; i++) {
            if (parts[i] instanceof Node child) {
                parts = parts == node.parts ? parts.clone() : parts;
                parts[i] = made[child.id];
            }
        }
        switch (step.action) {
            case MAKE -> made[node.id] = node.shape.makeFlat(parts);
            case CREATE -> made[node.id] = node.shape.create(parts);
            case FILL -> node.shape.fill(made[node.id], parts);
        }
        return parts;
    }

    private final class Planner {
        private static final int CREATING = Integer.MAX_VALUE - 1;
        private static final int DONE = Integer.MAX_VALUE;

        private final List<Node> open = new ArrayList<>();

        /** By id: 0 if not met yet, or the position in {@link #open} plus one, or one of the constants. */
        private final int[] state = new int[size];

        /** Returns the lowest state among the nodes that this one leads back to. */
        int visit(Node node) {
            open.add(node);
            int position = open.size();
            state[node.id] = position;
            int lowest = DONE;
            for (Object part : node.parts) {
                if (part instanceof Node child) {
                    lowest = Math.min(lowest, state[child.id] == 0 ? visit(child) : state[child.id]);
                }
            }
            if (lowest == DONE) {
                open.remove(position - 1);
                state[node.id] = DONE;
                steps.add(new Step(Action.MAKE, node));
            } else if (lowest == position) {
                List<Node> cycle = open.subList(position - 1, open.size());
                cycle.forEach(this::create);
                fill(cycle, false);
                fill(cycle, true);
                cycle.clear();
                return DONE;
            }
            return lowest;
        }

        private void create(Node node) {
            if (state[node.id] == CREATING) {
                throw new Refusal("has a cycle in which each object is needed to construct the next");
            }
            if (state[node.id] != DONE) {
                state[node.id] = CREATING;
                for (int i = 0; i < Math.min(node.shape.heads, node.parts.length); i++) {
                    if (node.parts[i] instanceof Node head) {
                        create(head);
                    }
                }
                state[node.id] = DONE;
                steps.add(new Step(Action.CREATE, node));
            }
        }

        private void fill(List<Node> cycle, boolean keyed) {
            for (int i = cycle.size() - 1; i >= 0; i--) {
                if (cycle.get(i).shape.isKeyed() == keyed) {
                    steps.add(new Step(Action.FILL, cycle.get(i)));
                }
            }
        }
    }
}
