package dev.stampede.value.copy;

import dev.stampede.value.plan.LiveTypes;
import dev.stampede.value.plan.Node;
import dev.stampede.value.plan.Slot;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A value as it was when its load ended. It holds the immutable objects themselves, and a {@link Node} for each mutable
 * one, from which it makes a copy for each caller. Safe for use by many threads.
 */
public final class Snapshot {

    /** The most objects on one path from the root. */
    public static final int MAX_DEPTH = 1000;

    private static final int BYTES = 40;
    private static final long UNKNOWN_WEIGHT = 1L << 50;
    private static final AtomicReferenceFieldUpdater<Snapshot, Object> SPARE =
            AtomicReferenceFieldUpdater.newUpdater(Snapshot.class, Object.class, "spare");

    private final @Nullable Object root;
    private final long weight;
    private final boolean holdsEntity;

    /** Null if plain recursion can copy the nodes. */
    private final @Nullable CopyPlan copyPlan;

    /** The immutable objects that occur more than once. Null if the value was not taken apart. */
    private final @Nullable Set<Object> repeated;

    /** The copy that was made to check a decoded value, which the first caller takes. */
    volatile @Nullable Object spare;

    Snapshot(@Nullable Object root, Weigher weigher, @Nullable CopyPlan copyPlan, @Nullable Set<Object> repeated) {
        this.root = root;
        this.weight = BYTES + weigher.total;
        this.holdsEntity = weigher.sawEntity;
        this.copyPlan = copyPlan;
        this.repeated = repeated;
    }

    /** Keeps a private copy of the mutable parts of {@code value}, which the caller may go on using. */
    public static Snapshot take(@Nullable Object value) throws UnshareableException {
        try {
            return Walker.walk(value);
        } catch (Throwable failure) {
            throw new UnshareableException(failure);
        }
    }

    /**
     * Hands everyone one object, whatever it holds. Never throws, and loads nothing lazy. What a list retains beyond its
     * elements cannot be weighed, so an {@code ArrayList} gives way to one without spare capacity. A value with a view,
     * such as a {@code subList}, gives way to a copy, or else weighs too much to be stored.
     */
    public static Snapshot sharing(@Nullable Object original) {
        Object value =
                original instanceof ArrayList<?> list && list.getClass() == ArrayList.class ? list.clone() : original;
        Weigher weigher = Weigher.ofAnything(value);
        try {
            value = weigher.sawView ? take(value).get() : value;
        } catch (UnshareableException | CopyFailedException e) {
            weigher.total = UNKNOWN_WEIGHT;
        }
        return new Snapshot(value, weigher, null, null);
    }

    /** Returns why no value of a declared type can be shared, or null. */
    public static @Nullable String objection(Type declared) {
        Slot slot = Slot.of(declared);
        return slot.raw == Void.class ? "void is not a value" : LiveTypes.asResult(slot);
    }

    /**
     * Returns a private copy, or the same object each time if it is deeply immutable.
     *
     * @throws CopyFailedException if a constructor or an adapter no longer accepts what it did at first
     */
    public @Nullable Object get() {
        if (!(root instanceof Node node)) {
            return root;
        }
        Object first = spare == null ? null : SPARE.getAndSet(this, null);
        try {
            return first != null ? first : copyPlan == null ? Node.value(node) : copyPlan.run()[0];
        } catch (Throwable failure) {
            throw new CopyFailedException(failure);
        }
    }

    /** Returns a snapshot of the same value that hands everyone one object, as {@link #sharing} does. */
    public Snapshot shared() {
        return root instanceof Node ? sharing(get()) : this;
    }

    /** Returns the estimated bytes that this snapshot retains. */
    public long weight() {
        return weight;
    }

    /** Returns whether the value is or holds a JPA entity. */
    public boolean holdsEntity() {
        return holdsEntity;
    }

    /** Returns the value taken apart, for the codec to read. */
    public Parts parts() throws UnshareableException {
        return repeated == null ? take(root).parts() : new Parts(root, repeated);
    }

    /** A value taken apart. Its root is a node if it is mutable. */
    public record Parts(@Nullable Object root, Set<Object> repeated) {}
}
