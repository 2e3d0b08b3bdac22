package dev.stampede.value.codec;

import dev.stampede.value.bytes.Input;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.SnapshotBuilder;
import dev.stampede.value.plan.JdkTypes;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.ObjectPlan;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Scalar;
import dev.stampede.value.plan.Scalars;
import dev.stampede.value.plan.Slot;
import dev.stampede.value.plan.StoredForm;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one value in the {@link Format} into a snapshot. It makes each immutable object as soon as its parts are read.
 * Malformed input ends in an exception.
 */
final class Decoder {

    /** How many objects a value may unfold to for each of its bytes, if every reference is followed. */
    private static final int MAX_UNFOLDING = 1000;

    private static final List<Plan> COMMON =
            Format.COMMON.stream().map(JdkTypes::named).toList();

    /** An object that recurs, and the number of objects that it unfolds to. */
    private record Repeated(Node node, long unfolded) {}

    private final Input in;
    private final PlanNames names;
    private final SnapshotBuilder builder = new SnapshotBuilder();
    private final List<Plan> plans = new ArrayList<>(COMMON);
    private final List<Repeated> repeated = new ArrayList<>();
    private final long maxUnfolded;

    /** Each part takes a byte or more, so all the counts in a value cannot add up to more than its length. */
    private int partsLeft;

    /** The parts that {@code hashCode} would visit. A few bytes of references to references could make it endless. */
    private long unfolded;

    private Decoder(byte[] bytes, PlanNames names) {
        this.in = new Input(bytes);
        this.names = names;
        this.partsLeft = bytes.length;
        this.maxUnfolded = (long) MAX_UNFOLDING * bytes.length;
    }

    static Snapshot decode(byte[] bytes, Slot slot, PlanNames names) throws Throwable {
        Decoder decoder = new Decoder(bytes, names);
        Input.require(decoder.in.readUnsigned() == Format.VERSION);
        Object root = decoder.read(slot, 1);
        Input.require(decoder.in.remaining() == 0);
        return decoder.builder.buildDecoded(root, slot);
    }

    private @Nullable Object read(Slot slot, int depth) throws Throwable {
        int tag = in.readTag();
        return switch (tag) {
            case Format.NULL -> null;
            case Format.STRING -> slot.check(readText());
            case Format.REFERENCE -> readReference(slot);
            case Format.REPEATED -> readParts(readPlan(in.readTag(), slot), true, slot, depth);
            default -> readObject(readPlan(tag, slot), slot, depth);
        };
    }

    private String readText() {
        String text = in.readString();
        builder.weigher.add(Scalars.size(text));
        return text;
    }

    private Plan readPlan(int tag, Slot slot) {
        if (tag != Format.NEW_PLAN) {
            return plans.get(tag - Format.FIRST_COMMON);
        }
        String name = in.readString();
        Plan plan = names.plan(name.startsWith("#") ? slot.raw.getName() + name : name);
        plans.add(plan);
        return plan;
    }

    private Object readReference(Slot slot) {
        Repeated object = repeated.get(in.readTag());
        unfolded += object.unfolded;
        if (unfolded > maxUnfolded) {
            throw new Refusal("shares its parts so often that it unfolds to more than " + MAX_UNFOLDING
                    + " objects for each stored byte. Return what is shared once, beside the rows");
        }
        slot.partsOf(object.node.plan);
        return builder.repeat(object.node);
    }

    private Object readObject(Plan plan, Slot slot, int depth) throws Throwable {
        if (plan instanceof Scalar<?> scalar) {
            Object value = scalar.read(in);
            builder.weigher.add(scalar.size(value));
            return slot.check(value);
        }
        return readParts(plan, false, slot, depth);
    }

    /** This stays one method, which is too long for the JIT to inline into itself. That would slow it by a seventh. */
    private Object readParts(Plan plan, boolean recurs, Slot slot, int depth) throws Throwable {
        Input.require(depth <= Snapshot.MAX_DEPTH);
        Node node = recurs ? new Node(plan) : null;
        int number = repeated.size();
        if (node != null) {
            repeated.add(new Repeated(node, 0));
        }
        Slot[] slots = slot.partsOf(plan);
        int count = slots.length;
        if (plan.repeating != 0) {
            count = in.readCount();
            int contents = count - (plan.slots.size() - plan.repeating);
            partsLeft -= count;
            Input.require(partsLeft >= 0 && contents >= 0 && contents % plan.repeating == 0);
        }
        @Nullable Object[] parts = new Object[count];
        long before = unfolded;
        boolean flat = true;
        for (int i = 0; i < parts.length; i++) {
            StoredForm<?> inline = plan.inline(i);
            Object part = inline != null ? inline.read(in) : read(slots[plan.slot(i)], depth + 1);
            flat &= !(part instanceof Node);
            parts[i] = part;
        }
        // What the hashCode of an ordinary class visits is the application's own business.
        unfolded = (plan instanceof ObjectPlan object && !object.isRecord ? before : unfolded) + parts.length;
        builder.weigher.add(plan, parts);
        Object made = builder.canShare(plan, parts, flat)
                ? slot.check(builder.makeShared(plan, parts, flat))
                : builder.keep(node == null ? new Node(plan) : node, parts, flat, depth);
        if (node != null) {
            repeated.set(number, new Repeated(node, unfolded - before));
            node.shared = made instanceof Node ? null : made;
        }
        return made;
    }
}
