package dev.stampede.value.codec;

import static java.util.Objects.requireNonNull;

import dev.stampede.value.bytes.Output;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.ObjectPlan;
import dev.stampede.value.plan.OwnFields;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Plans;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Scalar;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes one value in the {@link Format}, and checks that it fits the declared type. */
final class Encoder {

    private final Snapshot.Parts value;
    private final Trust trust;
    private final Output out;
    private final IdentityHashMap<Plan, Integer> planNumbers = new IdentityHashMap<>(8);
    private final IdentityHashMap<Object, Integer> objectNumbers = new IdentityHashMap<>(2);

    /** A copy of the value, made only if a cached hash code has to be told from data. */
    private @Nullable Function<Node, Object> copy;

    private Encoder(Snapshot.Parts value, Trust trust, Output out) {
        this.value = value;
        this.trust = trust;
        this.out = out;
    }

    /** Returns the plans that the value uses. */
    static Set<Plan> encode(Snapshot.Parts value, Slot slot, Trust trust, Output out) throws Throwable {
        Encoder encoder = new Encoder(value, trust, out.writeUnsigned(Format.VERSION));
        encoder.write(value.root(), slot);
        return encoder.planNumbers.keySet();
    }

    private void write(@Nullable Object part, Slot slot) throws Throwable {
        if (part == null) {
            out.writeUnsigned(Format.NULL);
        } else if (part instanceof String text) {
            slot.check(text);
            out.writeUnsigned(Format.STRING).writeString(text);
        } else if (part instanceof Node node) {
            if (!node.repeated || isFirst(node)) {
                writeObject(node, node.plan, node.parts, slot);
            }
        } else if (part instanceof Class<?> type) {
            trust.load(type.getName());
            out.writeUnsigned(Format.CLASS).writeString(type.getName());
        } else {
            writeShared(part, slot);
        }
    }

    private void writeShared(Object object, Slot slot) throws Throwable {
        Plan plan = Plans.of(object);
        if (plan instanceof ObjectPlan objectPlan) {
            plan = objectPlan.orConstant(object);
        }
        if (plan instanceof Scalar scalar) {
            slot.check(object);
            writePlan(plan);
            scalar.write(out, object);
        } else if (value.repeated().isEmpty() || !value.repeated().contains(object) || isFirst(object)) {
            writeObject(object, plan, plan.parts(object), slot);
        }
    }

    /** Marks the first occurrence of an object that recurs. For a later one it writes a reference, and returns false. */
    private boolean isFirst(Object object) {
        Integer number = objectNumbers.putIfAbsent(object, objectNumbers.size());
        if (number == null) {
            out.writeUnsigned(Format.REPEATED);
        } else {
            out.writeUnsigned(Format.REFERENCE).writeUnsigned(number);
        }
        return number == null;
    }

    private void writeObject(Object object, Plan plan, @Nullable Object[] parts, Slot slot) throws Throwable {
        writePlan(plan);
        Slot[] slots = slot.partsOf(plan);
        OwnFields fields = plan.ownFields();
        if (fields != null && fields.mayHoldLocalState()) {
            parts = fields.forAnotherJvm(parts, () -> object instanceof Node node ? copyOf(node) : object);
        }
        if (plan.repeating > 0) {
            out.writeUnsigned(parts.length);
        }
        for (int i = 0; i < parts.length; i++) {
            Scalar inline = plan.inline(i);
            if (inline != null) {
                inline.write(out, requireNonNull(parts[i]));
            } else {
                try {
                    write(parts[i], slots[plan.slot(i)]);
                } catch (Refusal refusal) {
                    throw refusal.within(plan, i);
                }
            }
        }
    }

    private void writePlan(Plan plan) throws CodecException {
        Integer number = planNumbers.get(plan);
        if (number != null) {
            out.writeUnsigned(Format.FIRST_PLAN + number);
        } else if (plan.name == null) {
            throw new Refusal("is a " + (plan.type.isHidden() ? "lambda" : plan.type.getName())
                    + ", which another JVM cannot rebuild. Return a DTO, register a ValueAdapter");
        } else {
            trust.plan(plan.name);
            planNumbers.put(plan, planNumbers.size());
            out.writeUnsigned(Format.NEW_PLAN).writeString(plan.name);
        }
    }

    private Object copyOf(Node node) {
        if (copy == null) {
            copy = value.copy();
        }
        return copy.apply(node);
    }
}
