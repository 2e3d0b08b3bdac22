package dev.stampede.value.codec;

import static java.util.Objects.requireNonNull;

import dev.stampede.value.bytes.Output;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.ObjectPlan;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Plans;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Scalar;
import dev.stampede.value.plan.Slot;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes one value in the {@link Format}, and checks that it fits the declared type. */
final class Encoder {

    private final Snapshot.Parts value;
    private final Trust trust;
    private final Output out;
    private final IdentityHashMap<Plan, Integer> tags = new IdentityHashMap<>(16);
    private final IdentityHashMap<Object, Integer> objectNumbers = new IdentityHashMap<>(2);
    private final @Nullable String[] previous = new String[Format.COLUMNS];
    private int nextTag = Format.FIRST_PLAN;

    private Encoder(Snapshot.Parts value, Trust trust, Output out) {
        this.value = value;
        this.trust = trust;
        this.out = out;
    }

    /** Returns the plans that the value uses. */
    static Set<Plan> encode(Snapshot.Parts value, Slot slot, Trust trust, Output out) throws Throwable {
        Encoder encoder = new Encoder(value, trust, out.writeUnsigned(Format.VERSION));
        encoder.write(value.root(), slot, 0);
        return encoder.tags.keySet();
    }

    private void write(@Nullable Object part, Slot slot, int column) throws Throwable {
        if (part == null) {
            out.writeUnsigned(Format.NULL);
        } else if (part instanceof String text) {
            slot.check(text);
            writeText(text, column);
        } else if (part instanceof Node node) {
            if (!node.repeated || isFirst(node)) {
                writeObject(node.plan, node.parts, slot);
            }
        } else {
            writeShared(part, slot);
        }
    }

    private void writeText(String text, int column) {
        String before = previous[column];
        previous[column] = text;
        int shared = before == null ? 0 : sharedStart(before, text);
        if (shared < Format.MIN_SHARED) {
            out.writeUnsigned(Format.STRING).writeString(text);
        } else {
            out.writeUnsigned(Format.SUFFIX).writeUnsigned(shared).writeString(text, shared);
        }
    }

    /** Returns how many Latin-1 characters both texts begin with, up to the format's limit. */
    private static int sharedStart(String one, String other) {
        int most = Math.min(Format.MAX_SHARED, Math.min(one.length(), other.length()));
        for (int i = 0; i < most; i++) {
            char character = one.charAt(i);
            if (character != other.charAt(i) || character > 0xFF) {
                return i;
            }
        }
        return most;
    }

    private void writeShared(Object object, Slot slot) throws Throwable {
        Plan plan = object instanceof Class<?> type ? trust.plan(Format.CLASS + type.getName()) : Plans.of(object);
        if (plan instanceof ObjectPlan objectPlan) {
            plan = objectPlan.orConstant(object);
        }
        if (plan instanceof Scalar<?> scalar) {
            slot.check(object);
            writePlan(plan, slot);
            scalar.write(out, object);
        } else if (value.repeated().isEmpty() || !value.repeated().contains(object) || isFirst(object)) {
            writeObject(plan, plan.parts(object), slot);
        }
    }

    /** Marks the first occurrence of an object that recurs. For a later one it writes a reference, and returns false. */
    private boolean isFirst(Object object) {
        Integer number = objectNumbers.get(object);
        if (number == null) {
            objectNumbers.put(object, objectNumbers.size());
            out.writeUnsigned(Format.REPEATED);
        } else {
            out.writeUnsigned(Format.REFERENCE).writeUnsigned(number);
        }
        return number == null;
    }

    private void writeObject(Plan plan, @Nullable Object[] parts, Slot slot) throws Throwable {
        int tag = writePlan(plan, slot);
        Slot[] slots = slot.partsOf(plan);
        plan.fields.requirePortable(parts);
        if (plan.repeating > 0) {
            out.writeUnsigned(parts.length);
        }
        for (int i = 0; i < parts.length; i++) {
            Scalar<?> inline = plan.inline(i);
            try {
                if (inline != null) {
                    inline.write(out, requireNonNull(parts[i]));
                } else {
                    write(parts[i], slots[plan.slot(i)], Format.column(tag, plan.slot(i)));
                }
            } catch (Refusal refusal) {
                throw refusal.within(plan, i);
            }
        }
    }

    /** Returns the tag that the plan goes by. */
    private int writePlan(Plan plan, Slot slot) {
        Integer tag = tags.get(plan);
        if (tag == null) {
            return writeNewPlan(plan, slot);
        }
        out.writeUnsigned(tag);
        return tag;
    }

    private int writeNewPlan(Plan plan, Slot slot) {
        String name = plan.name;
        if (name == null) {
            throw new Refusal("is a " + (plan.type.isHidden() ? "lambda" : plan.type.getName())
                    + ", which another JVM cannot rebuild. Return a DTO, register a ValueAdapter");
        }
        int common = Format.COMMON.indexOf(name);
        tags.put(plan, common < 0 ? nextTag++ : Format.FIRST_COMMON + common);
        if (common >= 0) {
            return writePlan(plan, slot);
        }
        trust.plan(name);
        String declared = slot.raw.getName();
        boolean isDeclared = name.startsWith(declared) && name.startsWith("#", declared.length());
        out.writeUnsigned(Format.NEW_PLAN).writeString(name, isDeclared ? declared.length() : 0);
        return nextTag - 1;
    }
}
