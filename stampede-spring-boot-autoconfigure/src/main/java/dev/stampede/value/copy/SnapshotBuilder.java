package dev.stampede.value.copy;

import dev.stampede.value.plan.Mutability;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.ObjectPlan;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.ViewPlan;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the objects of a value into a snapshot, each after its parts, as a walk or a decoder meets them. It decides
 * which objects all callers can share, and adds up the weight. For use by one thread.
 */
public final class SnapshotBuilder {

    /** Up to this depth, a value without repeated nodes is copied by plain recursion. */
    private static final int SHALLOW = 32;

    private static final int NODE_BYTES = 48;

    private Set<Object> repeated = Set.of();
    private long weight;
    private boolean holdsEntity;
    private boolean needsCopyPlan;
    private boolean needsCheck;
    private boolean replacedArguments;

    /** Counts the bytes of an object without parts. */
    public void addWeight(long bytes) {
        weight += bytes;
    }

    /** Counts an object with parts. */
    public void add(Plan plan, @Nullable Object[] parts) {
        weight += plan.bytes(parts);
        holdsEntity |= plan.isEntity;
    }

    /** Returns whether all callers can share an object. It is {@code flat} if none of its parts is a node. */
    public boolean canShare(Plan plan, @Nullable Object[] parts, boolean flat) {
        return plan.mutability(parts) != Mutability.MUTABLE
                && (flat
                        || (plan instanceof ViewPlan && parts[0] instanceof Node backing && ViewPlan.canHide(backing)));
    }

    /** Makes the object that all callers share, and checks it. */
    public Object makeShared(Plan plan, @Nullable Object[] parts) throws Throwable {
        if (plan instanceof ViewPlan && parts[0] instanceof Node backing) {
            parts[0] = makeShared(backing.plan, backing.parts);
        }
        Object made = plan.makeFlat(parts);
        if (plan instanceof ObjectPlan object && object.isRecord) {
            if (object.keptItsArguments(made, parts)) {
                return made;
            }
            replacedArguments = true;
        }
        CopyPlan.check(plan, made, parts);
        return made;
    }

    /** Completes the node of an object that is copied for each caller. */
    public Node keep(Node node, @Nullable Object[] parts, boolean flat, int depth) {
        node.parts = parts;
        node.flat = flat;
        weight += NODE_BYTES + (node.plan.repeating == 0 ? 12L : 4L) * parts.length;
        needsCopyPlan |= depth > SHALLOW;
        needsCheck |= node.plan.needsCheck();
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
    public Snapshot buildDecoded(@Nullable Object root, Consumer<@Nullable Object> typeCheck) throws Throwable {
        Snapshot snapshot = build(root, true);
        Object first = snapshot.get();
        typeCheck.accept(first);
        if (replacedArguments) {
            // A constructor put objects of its own into a shared record, and only a walk shows whether they are
            // mutable.
            return Walker.walk(first, Object.class);
        }
        snapshot.keepSpare(root instanceof Node ? first : null);
        return snapshot;
    }

    Snapshot build(@Nullable Object root, boolean keepCheckedCopy) throws Throwable {
        if (!(root instanceof Node node) || !(needsCopyPlan || needsCheck)) {
            return new Snapshot(root, weight, holdsEntity, null, repeated);
        }
        CopyPlan copyPlan = new CopyPlan(node);
        Object checked = needsCheck ? copyPlan.runChecked() : null;
        Snapshot snapshot = new Snapshot(root, weight, holdsEntity, needsCopyPlan ? copyPlan : null, repeated);
        snapshot.keepSpare(keepCheckedCopy ? checked : null);
        return snapshot;
    }
}
