package dev.stampede.value.codec;

import static java.util.Objects.requireNonNull;

import dev.stampede.value.bytes.Output;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.plan.AdaptedPlan;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.ObjectPlan;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Plans;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Scalar;
import dev.stampede.value.plan.SingletonBeans;
import dev.stampede.value.plan.Slot;
import dev.stampede.value.plan.StoredForm;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes one value in the {@link Format}, and checks that it fits the declared type. */
final class Encoder {

    private final Snapshot.Parts value;
    private final PlanNames names;
    private final Output out;
    private final IdentityHashMap<Plan, Integer> tags = new IdentityHashMap<>(16);
    private final IdentityHashMap<Object, Integer> objectNumbers = new IdentityHashMap<>(2);
    private int nextTag = Format.FIRST_PLAN;

    private Encoder(Snapshot.Parts value, PlanNames names, Output out) {
        this.value = value;
        this.names = names;
        this.out = out;
    }

    /** Returns the plans that the value uses. */
    static Set<Plan> encode(Snapshot.Parts value, Slot slot, PlanNames names, Output out) throws Throwable {
        Encoder encoder = new Encoder(value, names, out.writeUnsigned(Format.VERSION));
        encoder.write(value.root(), slot);
        return encoder.tags.keySet();
    }

    private void write(@Nullable Object part, Slot slot) throws Throwable {
        if (part == null) {
            out.writeUnsigned(Format.NULL);
        } else if (part instanceof String text) {
            slot.check(text);
            out.writeUnsigned(Format.STRING).writeString(text);
        } else if (part instanceof Node node) {
            writeNode(node, slot);
        } else {
            writeShared(part, slot);
        }
    }

    private void writeShared(Object object, Slot slot) throws Throwable {
        boolean recurs = !value.repeated().isEmpty() && value.repeated().contains(object);
        if (recurs && objectNumbers.containsKey(object)) {
            writeReference(object);
            return;
        }
        Plan plan = object instanceof Class<?> type ? names.plan(Format.CLASS + type.getName()) : Plans.of(object);
        if (plan instanceof ObjectPlan objectPlan) {
            plan = objectPlan.orConstant(object);
        }
        if (plan instanceof Scalar<?> scalar) {
            slot.check(object);
            writePlan(plan, slot);
            scalar.write(out, object);
        } else {
            if (recurs) {
                markRepeated(object);
            }
            @Nullable Object[] parts = plan.parts(object);
            if (plan instanceof AdaptedPlan adapted) {
                adapted.requireExactSurrogate(object, parts);
            }
            writeObject(plan, parts, slot);
        }
    }

    private void writeNode(Node node, Slot slot) throws Throwable {
        if (node.repeated && objectNumbers.containsKey(node)) {
            writeReference(node);
            return;
        } else if (node.repeated) {
            markRepeated(node);
        }
        writeObject(node.plan, node.parts, slot);
    }

    /** Marks the first occurrence of an object that recurs, and gives it the next number. */
    private void markRepeated(Object object) {
        objectNumbers.put(object, objectNumbers.size());
        out.writeUnsigned(Format.REPEATED);
    }

    private void writeReference(Object object) {
        out.writeUnsigned(Format.REFERENCE).writeUnsigned(requireNonNull(objectNumbers.get(object)));
    }

    private void writeObject(Plan plan, @Nullable Object[] parts, Slot slot) throws Throwable {
        writePlan(plan, slot);
        Slot[] slots = slot.partsOf(plan);
        plan.requirePortable(parts);
        if (plan.repeating > 0) {
            out.writeUnsigned(parts.length);
        }
        for (int i = 0; i < parts.length; i++) {
            StoredForm<?> inline = plan.inline(i);
            try {
                if (inline != null) {
                    inline.write(out, requireNonNull(parts[i]));
                } else {
                    write(parts[i], slots[plan.slot(i)]);
                }
            } catch (Refusal refusal) {
                throw refusal.within(plan.type, plan.label(i));
            }
        }
    }

    private void writePlan(Plan plan, Slot slot) {
        Integer tag = tags.get(plan);
        if (tag != null) {
            out.writeUnsigned(tag);
        } else {
            writeNewPlan(plan, slot);
        }
    }

    private void writeNewPlan(Plan plan, Slot slot) {
        String name = plan.name;
        if (name == null) {
            String kind = plan.type == SingletonBeans.class ? "singleton bean" : plan.type.getName();
            throw new Refusal("is a " + (plan.type.isHidden() ? "lambda" : kind)
                    + ", which another JVM cannot rebuild. Return a DTO, register a ValueAdapter");
        }
        int common = Format.COMMON.indexOf(name);
        tags.put(plan, common < 0 ? nextTag++ : Format.FIRST_COMMON + common);
        if (common >= 0) {
            writePlan(plan, slot);
            return;
        }
        names.plan(name); // What no instance would accept is refused here.
        String declared = slot.raw.getName();
        boolean isDeclared = name.startsWith(declared) && name.startsWith("#", declared.length());
        out.writeUnsigned(Format.NEW_PLAN).writeString(isDeclared ? name.substring(declared.length()) : name);
    }
}
