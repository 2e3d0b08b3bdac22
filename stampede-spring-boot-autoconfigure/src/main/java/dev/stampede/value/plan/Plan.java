package dev.stampede.value.plan;

import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How one sort of object is taken apart and put together again, for copies, weights and bytes alike.
 *
 * <p>An object is a row of <em>parts</em>. The first few, its <em>heads</em>, are needed to create it. The rest are
 * filled in afterwards, which is what lets a cycle be rebuilt. A part that is handed to a plan may be a {@link Node},
 * so the plan reads it through {@link Node#value}.
 */
public abstract class Plan implements PlanSelector {

    /** What could spoil an object while it is made. */
    enum Risk {
        NONE,
        /** Code of the application or of a library runs, such as a constructor or an adapter. */
        RUNS_CODE,
        /** Filling the object hashes or compares its parts. */
        HASHES_PARTS
    }

    static final @Nullable Object[] NO_PARTS = {};

    /** The number of heads of an object that is made from all its parts at once. */
    static final int ALL = Integer.MAX_VALUE;

    /** The slots that recur, after all others: one for elements, or two for a map's keys and values. */
    static final List<Type> ELEMENT = List.of(Collection.class.getTypeParameters());

    static final List<Type> ENTRY = List.of(Map.class.getTypeParameters());

    /** Identifies the plan in another JVM, and changes if its layout does. Null if no other JVM can use it. */
    public final @Nullable String name;

    /** The class of the objects that this plan makes, or their interface. */
    public final Class<?> type;

    public final int heads;

    /** The declared types of the parts, in terms of the type variables of {@link #type} and its supertypes. */
    public final List<Type> slots;

    /** How many of the last slots recur. */
    public final int repeating;

    /** Whether all callers can share an object, provided that they can share its parts. */
    public final boolean isImmutable;

    /** Whether an object could be spoilt while it is made, so that a copy has to be made and checked once. */
    public final boolean needsCheck;

    /** Whether filling hashes or compares the parts, which must therefore be complete. */
    public final boolean isKeyed;

    private final Entities.Mapping mapping;
    private final @Nullable StoredForm<?>[] inline;

    Plan(@Nullable String name, Class<?> type, Mutability mutability, int heads, List<Type> slots, Risk risk) {
        this.name = name;
        this.type = type;
        this.isImmutable = mutability == Mutability.IMMUTABLE;
        this.heads = heads;
        this.slots = List.copyOf(slots);
        this.repeating = slots.containsAll(ENTRY) ? 2 : slots.containsAll(ELEMENT) ? 1 : 0;
        this.mapping = Entities.MAPPINGS.get(type);
        this.needsCheck = risk != Risk.NONE;
        this.isKeyed = risk == Risk.HASHES_PARTS;
        this.inline = slots.stream().map(slot -> inlineForm(slot, type)).toArray(StoredForm<?>[]::new);
    }

    private static @Nullable StoredForm<?> inlineForm(Type slot, Class<?> owner) {
        return owner.isArray() && slot == owner
                ? StoredForm.ofArray(owner.getComponentType())
                : StoredForm.ofPrimitive(slot);
    }

    @Override
    public Plan planOf(Object value) {
        return this;
    }

    /** Returns whether the objects are JPA entities, or Hibernate's proxies of them. */
    public final boolean isEntity() {
        return mapping.isEntity;
    }

    /** Returns the position in {@link #slots} of the part at {@code index}. */
    public final int slot(int index) {
        int count = inline.length;
        return index < count ? index : count - repeating + ((index - count) & (repeating - 1));
    }

    /** Returns how a part is written if it lies within the object, as a primitive field does, and otherwise null. */
    public final @Nullable StoredForm<?> inline(int index) {
        return index < inline.length ? inline[index] : null;
    }

    /** Returns a new array with the parts of an object. */
    public abstract @Nullable Object[] parts(Object value) throws Throwable;

    /** Makes an object from its heads. */
    public abstract Object create(@Nullable Object[] parts) throws Throwable;

    /** Gives an object the parts after its heads. */
    public void fill(Object target, @Nullable Object[] parts) throws Throwable {}

    /** Creates and fills an object. It is {@code flat} if none of its parts is a node. */
    public Object make(@Nullable Object[] parts, boolean flat) throws Throwable {
        Object made = create(parts);
        fill(made, parts);
        return made;
    }

    /** Returns whether a finished set or map finds what it was given. It is asked only if {@link #needsCheck}. */
    public boolean isIntact(Object made, @Nullable Object[] parts) throws Throwable {
        return true;
    }

    /** Returns whether making an object runs code that may replace its parts, so that they have to be read back. */
    public boolean mayReplaceParts(Object made, @Nullable Object[] parts) {
        return false;
    }

    /** Throws a {@link Refusal} if an object with these parts must stay in this JVM. */
    public void requirePortable(@Nullable Object[] parts) {}

    /** Returns what gives the parts of the key of one of the JDK's values, or null if the table gives it none. */
    public @Nullable Function<Object, @Nullable Object[]> key() {
        return null;
    }

    /** Returns the step of a field path that leads to a part. */
    public String label(int index) {
        return slot(index) >= slots.size() - repeating ? "[]" : "";
    }

    /** Estimates the size of an object without its parts, for a heap with compressed pointers. */
    public long bytes(@Nullable Object[] parts) {
        return 24 + 4L * parts.length;
    }

    /** Returns false for a set or a map whose keys have other hash codes than when they were put in. */
    static boolean findsItsKeys(Object made) {
        Object keys = made instanceof Map<?, ?> map ? map.keySet() : made;
        return !(keys instanceof Set<?> set) || set.stream().allMatch(set::contains);
    }

    static @Nullable Object[] row(@Nullable Object... parts) {
        return parts;
    }

    static @Nullable Object[] concat(@Nullable Object[] first, @Nullable Object[] second) {
        @Nullable Object[] both = Arrays.copyOf(first, first.length + second.length, Object[].class);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }
}
