package dev.stampede.value.copy;

import dev.stampede.value.plan.Fields;
import dev.stampede.value.plan.JdkCollections;
import dev.stampede.value.plan.Plan;
import dev.stampede.value.plan.PlanSelector;
import dev.stampede.value.plan.Plans;
import dev.stampede.value.plan.PrimitiveArrayPlan;
import dev.stampede.value.plan.Scalar;
import dev.stampede.value.plan.SerializedReferences;
import dev.stampede.value.plan.Types;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Estimates retained bytes. An object that recurs counts once, except for small scalars other than frequent texts. */
public final class Weigher {

    private static final int UNKNOWN = 64;
    private static final int RECENT = 128;

    /** So little is not worth a set to find repeats in. */
    private static final int SMALL = 512;

    long total;
    boolean sawEntity;

    /** Whether the value holds a view, such as a {@code subList}, which retains a collection of unknown size. */
    boolean sawView;

    private @Nullable Set<Object> seen;
    private @Nullable Object @Nullable [] recent;

    /** Weighs a value of any depth, and guesses at what cannot be taken apart. */
    static Weigher ofAnything(@Nullable Object value) {
        Weigher weigher = new Weigher();
        Deque<Object> pending = new ArrayDeque<>();
        for (Object next = value; next != null; next = pending.poll()) {
            try {
                weigher.add(next, pending);
            } catch (Throwable opaque) {
                weigher.addOpaque(next, pending);
            }
        }
        return weigher;
    }

    void addScalar(Object scalar, long bytes) {
        if (total + bytes < SMALL
                || (bytes < SMALL ? !(scalar instanceof String text && isRecent(text)) : isNew(scalar))) {
            total += bytes;
        }
    }

    /** Counts the bytes of an object that is known to be new. */
    public void add(long bytes) {
        total += bytes;
    }

    /** Counts an object without its parts. */
    public void add(Plan plan, @Nullable Object[] parts) {
        total += plan.bytes(parts);
        sawEntity |= plan.isEntity();
    }

    private void add(Object value, Deque<Object> pending) throws Throwable {
        PlanSelector selector = Plans.selectorOf(value);
        if (!(selector instanceof Plan) && seen != null && seen.contains(value)) {
            return; // Picking its plan again may read a whole collection.
        }
        Plan plan = Plans.of(value, selector);
        if (plan instanceof Scalar<?> scalar) {
            addScalar(value, scalar.size(value));
        } else if (isNew(value)) {
            @Nullable Object[] parts = plan instanceof PrimitiveArrayPlan ? new Object[] {value} : plan.parts(value);
            add(plan, parts);
            sawView |= plan.type != value.getClass() && !plan.isImmutable && JdkCollections.isView(value.getClass());
            for (int i = 0; i < parts.length; i++) {
                if (parts[i] != null && plan.inline(i) == null) {
                    pending.add(parts[i]);
                }
            }
        }
    }

    private void addOpaque(Object value, Deque<Object> pending) {
        isNew(value); // Each object gets here once, since it counts as seen from now on.
        Class<?> type = value.getClass();
        total += UNKNOWN;
        if (value instanceof ByteBuffer buffer) {
            total += buffer.capacity();
        } else if (Types.inherits(type, Set.of("java.awt.image.BufferedImage"))) {
            total += Images.bytes(value);
        } else if (Types.isKnownLibrary(type)) {
            Fields.of(type).list().stream()
                    .map(field -> Fields.get(field, value))
                    .filter(Objects::nonNull)
                    .forEach(pending::add);
        } else if (Types.isJdk(type) || value instanceof Collection || value instanceof Map) {
            pending.addAll(SerializedReferences.of(value)); // Iterating could load a lazy collection.
        }
    }

    /** Finds the short texts that recur often, which are the ones that matter, for much less than a set costs. */
    private boolean isRecent(String text) {
        recent = recent != null ? recent : new Object[RECENT];
        // A new string's own hash code would read all of it.
        int slot = text.isEmpty() ? 0 : (31 * text.length() + text.charAt(text.length() - 1)) & (RECENT - 1);
        boolean found = recent[slot] == text;
        recent[slot] = text;
        return found;
    }

    private boolean isNew(Object value) {
        if (seen == null) {
            seen = Collections.newSetFromMap(new IdentityHashMap<>());
        }
        return seen.add(value);
    }

    /** A class of its own, since a trimmed runtime may lack the module {@code java.desktop}. */
    private static final class Images {
        static long bytes(Object image) {
            java.awt.image.DataBuffer pixels =
                    ((java.awt.image.BufferedImage) image).getRaster().getDataBuffer();
            long elementBytes = java.awt.image.DataBuffer.getDataTypeSize(pixels.getDataType()) / Byte.SIZE;
            return elementBytes * pixels.getSize() * pixels.getNumBanks();
        }
    }
}
