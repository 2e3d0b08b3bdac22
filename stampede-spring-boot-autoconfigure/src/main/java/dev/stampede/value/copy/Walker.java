package dev.stampede.value.copy;

import dev.stampede.value.plan.LambdaPlan;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.ObjectPlan;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.PlanSelector;
import dev.stampede.value.plan.Plans;
import dev.stampede.value.plan.PrimitiveArrayPlan;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Scalar;
import dev.stampede.value.plan.Scalars;
import dev.stampede.value.plan.ViewPlan;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes one value apart into a snapshot, in a single pass. */
final class Walker {

    private static final int MANY_PARTS = 32;

    private final SnapshotBuilder builder = new SnapshotBuilder();
    private IdentityHashMap<Object, Node> seen = new IdentityHashMap<>(4);

    private Walker() {}

    static Snapshot walk(@Nullable Object value) throws Throwable {
        Walker walker = new Walker();
        Snapshot snapshot = walker.builder.build(walker.visit(value, null, 1));
        snapshot.spare = null; // There may be no other caller for a long time.
        return snapshot;
    }

    /** Returns a node for a mutable object, and otherwise the object that all callers share. */
    private @Nullable Object visit(@Nullable Object value, @Nullable Plan holder, int depth) throws Throwable {
        if (value == null) {
            return null;
        } else if (value instanceof String text) {
            builder.weigher.addScalar(text, Scalars.size(text));
            return text;
        }
        PlanSelector selector = Plans.selectorOf(value);
        return selector instanceof Scalar<?> scalar
                ? visitScalar(value, scalar)
                : visitObject(value, selector, holder, depth);
    }

    private Object visitScalar(Object value, Scalar<?> plan) {
        builder.weigher.addScalar(value, plan.size(value));
        return value;
    }

    /** This stays one method, which is too long for the JIT to inline into itself. That would slow a walk by a third. */
    private Object visitObject(Object value, PlanSelector selector, @Nullable Plan holder, int depth) throws Throwable {
        // Picking a plan may read a whole collection, which must not be done again for each row that shares it.
        Node earlier = selector instanceof Plan || value instanceof Enum ? null : seen.get(value);
        Plan plan = earlier != null ? earlier.plan : Plans.of(value, selector);
        if (plan instanceof Scalar<?> constant) {
            return visitScalar(value, constant);
        }
        Node node = new Node(plan);
        earlier = seen.put(value, node);
        if (earlier != null) {
            seen.put(value, earlier);
            return builder.repeat(earlier);
        } else if (depth > Snapshot.MAX_DEPTH) {
            throw new Refusal("is nested more than " + Snapshot.MAX_DEPTH
                    + " objects deep. Return a flatter DTO, or set copy = false");
        }
        @Nullable Object[] parts = plan.parts(value);
        builder.weigher.add(plan, parts);
        if (parts.length > seen.size() + MANY_PARTS) {
            // Growing step by step would take longer than the rest of the walk.
            IdentityHashMap<Object, Node> larger = new IdentityHashMap<>(seen.size() + parts.length);
            larger.putAll(seen);
            seen = larger;
        }
        boolean flat = true;
        for (int i = 0; i < parts.length; i++) {
            if (plan.inline(i) == null) {
                try {
                    parts[i] = visit(parts[i], plan, depth + 1);
                } catch (Throwable failure) {
                    throw Refusal.of(failure).within(plan.type, plan.label(i));
                }
                flat &= !(parts[i] instanceof Node);
            }
        }
        if (builder.canShare(plan, parts, flat) || isReadOnlyConstant(value, plan, parts)) {
            node.shared = value;
            return value;
        } else if (plan instanceof LambdaPlan lambda) {
            lambda.requireCopyable(holder);
        }
        return builder.keep(node, parts, flat, depth);
    }

    /** Code compares constants by identity, so one is copied only if a caller could change it. */
    private static boolean isReadOnlyConstant(Object value, Plan plan, @Nullable Object[] parts) {
        return plan.isImmutable
                && plan instanceof ObjectPlan object
                && !object.orConstant(value).equals(plan)
                && areReadOnly(parts, new HashSet<>());
    }

    private static boolean areReadOnly(@Nullable Object[] parts, Set<Node> asked) {
        return Arrays.stream(parts)
                .allMatch(part -> !(part instanceof Node node) || !asked.add(node) || isReadOnly(node, asked));
    }

    private static boolean isReadOnly(Node node, Set<Node> asked) {
        if (node.parts.length == 0) {
            return node.flat && node.plan.type.isArray(); // A node that is still being walked is not flat.
        } else if (node.plan instanceof PrimitiveArrayPlan) {
            return Array.getLength(node.parts[0]) == 0;
        } else if (node.plan instanceof ViewPlan) {
            return areReadOnly(node.parts[0] instanceof Node backing ? backing.parts : node.parts, asked);
        }
        return node.plan.isImmutable && areReadOnly(node.parts, asked);
    }
}
