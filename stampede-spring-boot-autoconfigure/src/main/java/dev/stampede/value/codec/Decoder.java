package dev.stampede.value.codec;

import dev.stampede.value.bytes.Input;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.SnapshotBuilder;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.ObjectPlan;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Scalar;
import dev.stampede.value.plan.Scalars;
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

    /** An object that recurs, and the number of objects that it unfolds to. */
    private static final class Repeated {
        final Node node;
        long unfolded;

        Repeated(Node node) {
            this.node = node;
        }
    }

    private final Input in;
    private final Trust trust;
    private final SnapshotBuilder builder = new SnapshotBuilder();
    private final List<Plan> plans = new ArrayList<>();
    private final List<Repeated> repeated = new ArrayList<>();
    private final long maxUnfolded;

    /** Each part takes a byte or more, so all the counts in a value cannot add up to more than its length. */
    private int partsLeft;

    /** The parts that {@code hashCode} would visit. A few bytes of references to references could make it endless. */
    private long unfolded;

    private Decoder(byte[] bytes, Trust trust) {
        this.in = new Input(bytes);
        this.trust = trust;
        this.partsLeft = bytes.length;
        this.maxUnfolded = (long) MAX_UNFOLDING * bytes.length;
    }

    static Snapshot decode(byte[] bytes, Slot slot, Trust trust) throws Throwable {
        Decoder decoder = new Decoder(bytes, trust);
        Input.require(decoder.in.readUnsigned() == Format.VERSION);
        Object root = decoder.read(slot, 1);
        Input.require(decoder.in.remaining() == 0);
        return decoder.builder.buildDecoded(root, slot::checkRoot);
    }

    private @Nullable Object read(Slot slot, int depth) throws Throwable {
        long tag = in.readUnsigned();
        if (tag == Format.STRING) {
            String text = in.readString();
            builder.addWeight(Scalars.size(text));
            return slot.check(text);
        } else if (tag >= Format.NEW_PLAN) {
            Plan plan = readPlan(tag);
            return plan instanceof Scalar scalar ? readScalar(scalar, slot) : readObject(plan, null, slot, depth);
        }
        return switch (Math.toIntExact(tag)) {
            case Format.NULL -> null;
            case Format.CLASS -> slot.check(trust.load(in.readString()));
            case Format.REFERENCE -> readReference(slot);
            case Format.REPEATED -> readRepeated(slot, depth);
            default -> throw new IllegalArgumentException();
        };
    }

    private Plan readPlan(long tag) throws CodecException {
        if (tag != Format.NEW_PLAN) {
            return plans.get(Math.toIntExact(tag - Format.FIRST_PLAN));
        }
        Plan plan = trust.plan(in.readString());
        plans.add(plan);
        return plan;
    }

    private Object readScalar(Scalar scalar, Slot slot) {
        Object value = scalar.read(in);
        builder.addWeight(scalar.size(value));
        return slot.check(value);
    }

    private Object readRepeated(Slot slot, int depth) throws Throwable {
        Repeated object = new Repeated(new Node(readPlan(in.readUnsigned())));
        repeated.add(object);
        long before = unfolded;
        Object part = readObject(object.node.plan, object.node, slot, depth);
        object.unfolded = unfolded - before;
        object.node.shared = part instanceof Node ? null : part;
        // The reference is still to come, but a view has to know now that its collection can be reached without it.
        object.node.repeated = true;
        return part;
    }

    private Object readReference(Slot slot) {
        Repeated object = repeated.get(Math.toIntExact(in.readUnsigned()));
        unfolded += object.unfolded;
        Input.require(unfolded <= maxUnfolded);
        slot.partsOf(object.node.plan);
        return builder.repeat(object.node);
    }

    private Object readObject(Plan plan, @Nullable Node node, Slot slot, int depth) throws Throwable {
        Input.require(depth <= Snapshot.MAX_DEPTH);
        Slot[] slots = slot.partsOf(plan);
        @Nullable Object[] parts = new Object[plan.repeating == 0 ? slots.length : readCount(plan)];
        long before = unfolded;
        boolean flat = true;
        for (int i = 0; i < parts.length; i++) {
            Scalar inline = plan.inline(i);
            Object part = inline != null ? inline.read(in) : read(slots[plan.slot(i)], depth + 1);
            flat &= !(part instanceof Node);
            parts[i] = part;
        }
        // What the hashCode of an ordinary class visits is the application's own business.
        unfolded = (plan instanceof ObjectPlan object && !object.isRecord ? before : unfolded) + parts.length;
        builder.add(plan, parts);
        return builder.canShare(plan, parts, flat)
                ? slot.check(builder.makeShared(plan, parts))
                : builder.keep(node == null ? new Node(plan) : node, parts, flat, depth);
    }

    private int readCount(Plan plan) {
        int count = in.readCount();
        int contents = count - (plan.slots.size() - plan.repeating);
        partsLeft -= count;
        Input.require(partsLeft >= 0 && contents >= 0 && contents % plan.repeating == 0);
        return count;
    }
}
