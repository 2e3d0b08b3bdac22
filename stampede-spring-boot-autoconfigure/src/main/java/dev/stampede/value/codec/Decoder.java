package dev.stampede.value.codec;

import dev.stampede.value.bytes.Input;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.SnapshotBuilder;
import dev.stampede.value.plan.JdkTypes;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.ObjectPlan;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Scalar;
import dev.stampede.value.plan.Scalars;
import dev.stampede.value.plan.Slot;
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
    private final Trust trust;
    private final SnapshotBuilder builder = new SnapshotBuilder();
    private final List<Plan> plans = new ArrayList<>(COMMON);
    private final @Nullable String[] previous = new String[Format.COLUMNS];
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
        Object root = decoder.read(slot, 0, 1);
        Input.require(decoder.in.remaining() == 0);
        return decoder.builder.buildDecoded(root, slot);
    }

    private @Nullable Object read(Slot slot, int column, int depth) throws Throwable {
        int tag = in.readTag();
        return switch (tag) {
            case Format.NULL -> null;
            case Format.STRING, Format.SUFFIX -> slot.check(readText(tag, column));
            case Format.REFERENCE -> readReference(slot);
            case Format.REPEATED -> readRepeated(slot, depth);
            default -> readObject(readPlan(tag, slot), slot, depth);
        };
    }

    @SuppressWarnings("ReferenceEquality") // One object weighs only once.
    private String readText(int tag, int column) {
        String before = previous[column];
        int shared = tag == Format.SUFFIX ? in.readTag() : 0;
        Input.require(shared <= Format.MAX_SHARED);
        String text = in.readString(before == null ? "" : before, shared);
        builder.weigher.add(text == before ? 0 : Scalars.size(text));
        previous[column] = text;
        return text;
    }

    /** Returns the tag that the plan goes by. */
    private int readPlan(int tag, Slot slot) {
        if (tag != Format.NEW_PLAN) {
            return tag;
        }
        String name = in.readString();
        plans.add(trust.plan(name.startsWith("#") ? slot.raw.getName() + name : name));
        return Format.FIRST_COMMON + plans.size() - 1;
    }

    private Object readRepeated(Slot slot, int depth) throws Throwable {
        int tag = readPlan(in.readTag(), slot);
        Node node = new Node(plans.get(tag - Format.FIRST_COMMON));
        int number = repeated.size();
        long before = unfolded;
        repeated.add(new Repeated(node, 0));
        Object part = readParts(tag, node.plan, node, slot, depth);
        repeated.set(number, new Repeated(node, unfolded - before));
        node.shared = part instanceof Node ? null : part;
        // The reference is still to come, but a view has to know now that its collection can be reached without it.
        node.repeated = true;
        return part;
    }

    private Object readReference(Slot slot) {
        Repeated object = repeated.get(in.readTag());
        unfolded += object.unfolded;
        Input.require(unfolded <= maxUnfolded);
        slot.partsOf(object.node.plan);
        return builder.repeat(object.node);
    }

    private Object readObject(int tag, Slot slot, int depth) throws Throwable {
        Plan plan = plans.get(tag - Format.FIRST_COMMON);
        if (plan instanceof Scalar<?> scalar) {
            Object value = scalar.read(in);
            builder.weigher.add(scalar.size(value));
            return slot.check(value);
        }
        return readParts(tag, plan, null, slot, depth);
    }

    private Object readParts(int tag, Plan plan, @Nullable Node node, Slot slot, int depth) throws Throwable {
        Input.require(depth <= Snapshot.MAX_DEPTH);
        Slot[] slots = slot.partsOf(plan);
        @Nullable Object[] parts = new Object[plan.repeating == 0 ? slots.length : readCount(plan)];
        long before = unfolded;
        boolean flat = true;
        for (int i = 0; i < parts.length; i++) {
            Scalar<?> inline = plan.inline(i);
            Object part = inline != null
                    ? inline.read(in)
                    : read(slots[plan.slot(i)], Format.column(tag, plan.slot(i)), depth + 1);
            flat &= !(part instanceof Node);
            parts[i] = part;
        }
        // What the hashCode of an ordinary class visits is the application's own business.
        unfolded = (plan instanceof ObjectPlan object && !object.isRecord ? before : unfolded) + parts.length;
        builder.weigher.add(plan, parts);
        return builder.canShare(plan, parts, flat)
                ? slot.check(builder.makeShared(plan, parts, flat))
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
