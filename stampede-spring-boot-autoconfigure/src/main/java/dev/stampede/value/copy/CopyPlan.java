package dev.stampede.value.copy;

import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The steps that rebuild a value with its aliases and cycles. Running them needs neither recursion nor a map, and any
 * number of threads may do so at once.
 *
 * <p>An object is finished before whatever holds it is made. Where a cycle forbids that, all its objects (a strongly
 * connected component, found by Tarjan's algorithm) are created empty and then filled, sets and maps last.
 */
final class CopyPlan {

    private enum Action {
        MAKE,
        CREATE,
        FILL
    }

    private record Step(Action action, Node node) {}

    private static final int NO_CYCLE = Integer.MAX_VALUE;

    private final List<Step> steps = new ArrayList<>();
    private int size;

    /** Numbers the nodes from 0, the root first. */
    CopyPlan(Node root) {
        visit(root, new ArrayList<>());
    }

    /** Returns a new object for each node, by its number. */
    Object[] run() throws Throwable {
        Object[] made = new Object[size];
        for (Step step : steps) {
            Node node = step.node;
            switch (step.action) {
                case MAKE -> made[node.id] = node.plan.make(partsOf(node, made), true);
                case CREATE ->
                    made[node.id] = node.plan.create(node.plan.heads == 0 ? node.parts : partsOf(node, made));
                case FILL -> node.plan.fill(made[node.id], partsOf(node, made));
            }
        }
        return made;
    }

    /** Returns a copy of the root, having made sure that it is exact. */
    Object runChecked() throws Throwable {
        Object[] made = run();
        for (Step step : steps) {
            Node node = step.node;
            if (step.action != Action.FILL && node.plan.needsCheck) {
                CopyCheck.check(node.plan, made[node.id], partsOf(node, made));
            }
        }
        return made[0];
    }

    private static @Nullable Object[] partsOf(Node node, Object[] made) {
        if (node.flat) {
            return node.parts;
        }
        @Nullable Object[] parts = node.parts.clone();
        for (int i = 0; i < parts.length; i++) {
            if (parts[i] instanceof Node child) {
                parts[i] = made[child.id];
            }
        }
        return parts;
    }

    /** Returns the lowest number among the unplanned nodes that this one leads back to. Those are {@code open}. */
    private int visit(Node node, List<Node> open) {
        node.id = size++;
        int position = open.size();
        open.add(node);
        int lowest = NO_CYCLE;
        for (int i = 0; !node.flat && i < node.parts.length; i++) {
            if (node.parts[i] instanceof Node child && !child.planned) {
                lowest = Math.min(lowest, child.id < 0 ? visit(child, open) : child.id);
            }
        }
        if (lowest == NO_CYCLE) {
            open.remove(position).planned = true;
            steps.add(new Step(Action.MAKE, node));
        } else if (lowest == node.id) {
            List<Node> cycle = open.subList(position, open.size());
            cycle.forEach(member -> create(member, cycle.size()));
            fill(cycle, false);
            fill(cycle, true);
            cycle.clear();
            return NO_CYCLE;
        }
        return lowest;
    }

    /** Creates a node after its heads. A chain of heads that is longer than its cycle has come back to its start. */
    private void create(Node node, int longestChain) {
        if (node.planned) {
            return;
        } else if (longestChain == 0) {
            throw new Refusal("has a cycle in which each object is needed to construct the next. Return a DTO");
        }
        for (int i = 0; i < Math.min(node.plan.heads, node.parts.length); i++) {
            if (node.parts[i] instanceof Node head) {
                create(head, longestChain - 1);
            }
        }
        node.planned = true;
        steps.add(new Step(Action.CREATE, node));
    }

    private void fill(List<Node> cycle, boolean keyed) {
        for (int i = cycle.size() - 1; i >= 0; i--) {
            if (cycle.get(i).plan.isKeyed == keyed) {
                steps.add(new Step(Action.FILL, cycle.get(i)));
            }
        }
    }
}
