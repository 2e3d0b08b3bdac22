package dev.stampede.value.copy;

import dev.stampede.value.plan.ObjectPlan;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.Plans;
import dev.stampede.value.plan.PrimitiveArrayPlan;
import dev.stampede.value.plan.Refusal;
import dev.stampede.value.plan.Scalar;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks that an object which was made from parts holds them, since a constructor or an adapter may not keep them. */
final class CopyCheck {

    private CopyCheck() {}

    /** Refuses an object that does not hold what it was given. */
    static void check(Plan plan, Object made, @Nullable Object[] parts) throws Throwable {
        if (!plan.needsCheck) {
            return;
        } else if (plan instanceof ObjectPlan object && object.hasOwnTable() && !hasScalarKeys(made)) {
            // The copy of any other key may have another hash code, and be found in its slot only by luck.
            throw new Refusal(
                    "a " + plan.type.getSimpleName(),
                    "is a library's hash table whose keys are no strings, numbers or enums. Return a JDK Set or Map");
        } else if ((plan.mayReplaceParts(made, parts) && !alike(plan.parts(made), parts))
                || !plan.isIntact(made, parts)) {
            throw new Refusal(
                    "a " + plan.type.getSimpleName(),
                    "comes out different when it is rebuilt: a constructor or an adapter changes what it is given,"
                            + " or a key's hash code is not stable. Return a DTO, or set copy = false");
        }
    }

    private static boolean hasScalarKeys(Object table) {
        Set<?> keys = table instanceof Map<?, ?> map ? map.keySet() : (Set<?>) table;
        return keys.stream().allMatch(key -> key == null || Plans.of(key) instanceof Scalar);
    }

    /** Returns whether two rows have the same parts, or defensive copies of them. */
    private static boolean alike(@Nullable Object[] these, @Nullable Object[] those) throws Throwable {
        boolean alike = these.length == those.length;
        for (int i = 0; alike && i < these.length; i++) {
            alike = Objects.deepEquals(these[i], those[i]) || haveAlikeParts(these[i], those[i]);
        }
        return alike;
    }

    private static boolean haveAlikeParts(@Nullable Object one, @Nullable Object other) throws Throwable {
        if (one == null || other == null || one.getClass() != other.getClass()) {
            return false;
        }
        Plan plan = Plans.of(one);
        return !(plan instanceof Scalar || plan instanceof PrimitiveArrayPlan)
                && alike(plan.parts(one), plan.parts(other));
    }
}
