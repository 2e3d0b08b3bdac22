package dev.stampede.value.copy;

import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.ObjectPlan;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Slot;
import dev.stampede.value.plan.ViewPlan;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the objects of a value into a snapshot, each after its parts, as a walk or a decoder meets them. It decides
 * which objects all callers can share, and adds up the weight. For use by one thread.
 */
public final class SnapshotBuilder {

    /** Up to this depth, a value without repeated nodes is copied by plain recursion. */
    private static final int SHALLOW = 32;

    private static final int NODE_BYTES = 48;

    public final Weigher weigher = new Weigher();

    private Set<Object> repeated = Set.of();
    private boolean needsCopyPlan;
    private boolean needsCheck;
    private boolean replacedArguments;

    /** Returns whether all callers can share an object. It is {@code flat} if none of its parts is a node. */
    public boolean canShare(Plan plan, @Nullable Object[] parts, boolean flat) {
        // The part of a Set.of or a Map.of is a collection that nothing else can reach, so only its elements count.
        return plan.isImmutable && (flat || (plan instanceof ViewPlan && parts[0] instanceof Node own && own.flat));
    }

    /** Makes the object that all callers share, and checks it. */
    public Object makeShared(Plan plan, @Nullable Object[] parts, boolean flat) throws Throwable {
        if (!(flat && plan instanceof ObjectPlan object && object.isRecord)) {
            return makeChecked(plan, parts, flat);
        }
        Object made = plan.make(parts, true);
        if (!object.keptItsArguments(made, parts)) {
            replacedArguments = true;
            CopyCheck.check(plan, made, parts);
        }
        return made;
    }

    /** Makes and checks an object and the nodes below it by recursion, which is right only if none is repeated. */
    private static Object makeChecked(Plan plan, @Nullable Object[] nodes, boolean flat) throws Throwable {
        @Nullable Object[] parts = flat ? nodes : nodes.clone();
        for (int i = 0; !flat && i < parts.length; i++) {
            if (parts[i] instanceof Node node) {
                parts[i] = makeChecked(node.plan, node.parts, node.flat);
            }
        }
        Object made = plan.make(parts, true);
        CopyCheck.check(plan, made, parts);
        return made;
    }

    /** Completes the node of an object that is copied for each caller. */
    public Node keep(Node node, @Nullable Object[] parts, boolean flat, int depth) {
        node.parts = parts;
        node.flat = flat;
        weigher.total += NODE_BYTES + (node.plan.repeating == 0 ? 12L : 4L) * parts.length;
        needsCopyPlan |= depth > SHALLOW;
        needsCheck |= node.plan.needsCheck;
        return node;
    }

    /** Returns the part for an object that was met before. */
    public Object repeat(Node node) {
        if (node.shared == null) {
            node.repeated = true;
            needsCopyPlan = true;
            return node;
        } else if (repeated.isEmpty()) {
            repeated = Collections.newSetFromMap(new IdentityHashMap<>(2));
        }
        repeated.add(node.shared);
        return node.shared;
    }

    /** Returns the snapshot of a decoded value. It makes the first caller's copy now, so that a failure is a miss. */
    public Snapshot buildDecoded(@Nullable Object root, Slot declared) throws Throwable {
        Snapshot snapshot = build(root);
        Object first = snapshot.get();
        if (first != null) {
            declared.check(first);
        }
        snapshot.spare = root instanceof Node ? first : null;
        // A constructor may have put objects of its own into a shared record. Only a walk shows if they are mutable.
        return replacedArguments ? Walker.walk(first) : snapshot;
    }

    /** Returns the snapshot. If it has to be checked, the copy that this takes is its spare. */
    Snapshot build(@Nullable Object root) throws Throwable {
        CopyPlan copyPlan = needsCopyPlan && root instanceof Node node ? new CopyPlan(node) : null;
        Snapshot snapshot = new Snapshot(root, weigher, copyPlan, repeated);
        if (needsCheck && root instanceof Node node) {
            snapshot.spare = copyPlan != null ? copyPlan.runChecked() : makeChecked(node.plan, node.parts, node.flat);
        }
        return snapshot;
    }
}
