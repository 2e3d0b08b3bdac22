package dev.stampede.value.copy;

import static java.util.Objects.requireNonNull;

import dev.stampede.value.plan.LambdaPlan;
import dev.stampede.value.plan.Mutability;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.ObjectPlan;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.PlanSelector;
import dev.stampede.value.plan.Plans;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Scalar;
import dev.stampede.value.plan.Scalars;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes one value apart into a snapshot, in a single pass. */
final class Walker {

    private static final int MANY_PARTS = 32;

    private final SnapshotBuilder builder = new SnapshotBuilder();
    private IdentityHashMap<Object, Node> seen = new IdentityHashMap<>(4);

    /** The collections behind shared views. Null in a second walk, which shares no such view. */
    private final @Nullable List<Node> hidden;

    /** Counts the parts that a shared copy has replaced. Whatever holds such a part has to be made anew too. */
    private int replacements;

    private Walker(@Nullable List<Node> hidden) {
        this.hidden = hidden;
    }

    static Snapshot walk(@Nullable Object value) throws Throwable {
        List<Node> hidden = new ArrayList<>();
        Walker walker = new Walker(hidden);
        Object root = walker.visit(value, null, 1);
        // A collection turned up again after its view was shared. Each copy of that view has to follow its own copy.
        if (!hidden.isEmpty() && hidden.stream().anyMatch(backing -> backing.repeated)) {
            walker = new Walker(null);
            root = walker.visit(value, null, 1);
        }
        Snapshot snapshot = walker.builder.build(root);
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
        // Picking a plan may read a whole collection, which must not be done again for each row that shares it.
        Node earlier = selector instanceof Plan ? null : seen.get(value);
        Plan plan = earlier != null ? earlier.plan : Plans.of(value, selector);
        if (plan instanceof Scalar<?> scalar) {
            builder.weigher.addScalar(value, scalar.size(value));
            return value;
        }
        Node node = new Node(plan);
        earlier = seen.put(value, node);
        if (earlier != null) {
            seen.put(value, earlier);
            replacements += earlier.shared == null || earlier.shared == value ? 0 : 1;
            return builder.repeat(earlier);
        } else if (depth > Snapshot.MAX_DEPTH) {
            throw new Refusal("is nested more than " + Snapshot.MAX_DEPTH
                    + " objects deep. Return a flatter DTO, or set copy = false");
        }
        return visitParts(value, node, holder, depth);
    }

    private Object visitParts(Object value, Node node, @Nullable Plan holder, int depth) throws Throwable {
        Plan plan = node.plan;
        @Nullable Object[] parts = plan.parts(value);
        builder.weigher.add(plan, parts);
        if (parts.length > seen.size() + MANY_PARTS) {
            // Growing step by step would take longer than the rest of the walk.
            IdentityHashMap<Object, Node> larger = new IdentityHashMap<>(seen.size() + parts.length);
            larger.putAll(seen);
            seen = larger;
        }
        boolean flat = true;
        int earlierReplacements = replacements;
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
        boolean replaced = replacements > earlierReplacements;
        if (plan instanceof LambdaPlan lambda && (replaced || !flat)) {
            lambda.requireCopyable(holder);
        }
        boolean readOnly = plan.mutability(parts) == Mutability.READ_ONLY;
        if (!builder.canShare(plan, parts, flat) || (readOnly && !flat && !hide(parts[0]))) {
            return builder.keep(node, parts, flat, depth);
        }
        boolean isConstant = plan instanceof ObjectPlan object && replaced && object.orConstant(value) != plan;
        node.shared = (readOnly || replaced) && !isConstant ? builder.makeShared(plan, parts, flat) : value;
        replacements = earlierReplacements + (node.shared == value ? 0 : 1);
        return node.shared;
    }

    /** Notes that a shared view is about to hide this collection. Returns false if this walk hides none. */
    private boolean hide(@Nullable Object backing) {
        return hidden != null && hidden.add((Node) requireNonNull(backing));
    }
}
