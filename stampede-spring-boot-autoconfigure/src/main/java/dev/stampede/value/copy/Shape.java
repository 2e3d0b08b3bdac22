package dev.stampede.value.copy;

import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How one sort of object is taken apart and put together again, for copies and for the codec alike.
 *
 * <p>An object is a row of parts. The first few, its heads, are needed to create it. The rest are filled in
 * afterwards, which is what lets a cycle be rebuilt. A part handed to a shape may be a {@link Node}, and is read
 * through {@link Node#value}.
 */
public abstract class Shape implements Kind {
    static final int ALL = Integer.MAX_VALUE;

    final Level level;
    final int heads;
    private final Class<?> type;
    private final List<Type> slots;
    private final int repeating;
    private final int fixed;
    private final boolean[] primitive;

    /** The last {@code repeating} slots, two at most, recur, as a map's key and value do. */
    Shape(Class<?> type, Level level, int heads, List<? extends Type> slots, int repeating) {
        this.type = type;
        this.level = level;
        this.heads = heads;
        this.slots = List.copyOf(slots);
        this.repeating = repeating;
        this.fixed = slots.size() - repeating;
        this.primitive = new boolean[slots.size()];
        for (int i = 0; i < primitive.length; i++) {
            primitive[i] = slots.get(i) instanceof Class<?> slot && slot.isPrimitive();
        }
    }

    /** The shape of one of the JDK's classes, by its {@link #name}. */
    public static @Nullable Shape builtIn(String name) {
        return Kinds.builtIn(name);
    }

    /** The shape of this class that has this {@link #name} today. May initialise the class. */
    public static @Nullable Shape of(Class<?> type, String name) {
        Kind kind = Kinds.of(type);
        if (kind instanceof Shape shape && name.equals(shape.name())) {
            return shape;
        }
        return kind instanceof Bean bean ? bean.constants.named(name) : null;
    }

    /** Identifies this shape in another JVM, and changes if its layout does. Null if no other JVM can rebuild it. */
    public abstract @Nullable String name();

    /** The class of the objects that this shape makes, or their interface. */
    public final Class<?> type() {
        return type;
    }

    /** The declared types of the parts, in terms of the type variables of {@link #type} and its supertypes. */
    public final List<Type> slots() {
        return slots;
    }

    /** The position in {@link #slots} of the part at {@code index}. */
    public final int slot(int index) {
        return index < fixed || repeating == 0 ? index : fixed + ((index - fixed) & (repeating - 1));
    }

    /** Whether the only part is a collection that the object is a view of. */
    public boolean isWrapper() {
        return false;
    }

    @Override
    public Shape shape(Object value) throws Throwable {
        return this;
    }

    /** Whether a part lies within the object, so that it is neither walked nor weighed. */
    boolean isInline(int index) {
        return primitive[slot(index)];
    }

    /** A new array with the parts of {@code value}. */
    abstract @Nullable Object[] parts(Object value) throws Throwable;

    abstract Object create(@Nullable Object[] parts) throws Throwable;

    void fill(Object target, @Nullable Object[] parts) throws Throwable {}

    Object make(@Nullable Object[] parts) throws Throwable {
        Object made = create(parts);
        fill(made, parts);
        return made;
    }

    /** As {@link #make}, where no part is a node. */
    Object makeFlat(@Nullable Object[] parts) throws Throwable {
        return make(parts);
    }

    /** Whether a finished object holds what it was given. A constructor or a changed hash code can prevent that. */
    boolean intact(Object made, @Nullable Object[] parts) throws Throwable {
        return alike(parts(made), parts);
    }

    /** Whether every copy will work as the original does, given that this one is {@link #intact}. */
    boolean survives(Object original, Object copy) {
        return true;
    }

    /** Whether filling hashes or compares the parts, which must therefore be complete. */
    boolean isKeyed() {
        return false;
    }

    Level level(@Nullable Object[] parts) {
        return level;
    }

    /** The step of a field path that leads to a part. */
    String label(int index) {
        return "[]";
    }

    /** The estimated size of the object without its parts. */
    long bytes(@Nullable Object[] parts) {
        return 24 + 4L * parts.length;
    }

    /** Whether two rows have the same parts, or defensive copies of them. */
    private static boolean alike(@Nullable Object[] these, @Nullable Object[] those) throws Throwable {
        if (these.length != those.length) {
            return false;
        }
        for (int i = 0; i < these.length; i++) {
            Object one = these[i];
            Object other = those[i];
            if (Objects.deepEquals(one, other)) {
                continue;
            }
            if (one == null || other == null || one.getClass() != other.getClass()) {
                return false;
            }
            Shape shape = Kinds.of(one.getClass()).shape(one);
            if (shape == null || shape instanceof PrimitiveArray || !alike(shape.parts(one), shape.parts(other))) {
                return false;
            }
        }
        return true;
    }

    static @Nullable Object[] concat(@Nullable Object[] first, @Nullable Object[] second) {
        @Nullable Object[] both = Arrays.copyOf(first, first.length + second.length, Object[].class);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }
}
