package dev.stampede.value.copy;

import java.lang.invoke.MethodHandle;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An ordinary class or a record, whose parts are its fields. */
final class Bean extends Shape {
    final Constants constants;
    private final Members members;
    private final long bytes;
    private final boolean ofSpring;
    private final boolean hasKeys;
    private final boolean hasOwnTable;
    private final @Nullable CachedHashes hashes;
    private final @Nullable Hibernate lazyFields;

    // Made on first use, which most immutable classes never come to. A race makes an equal one.
    private @Nullable Maker maker;
    private @Nullable String name;

    /** Makes an object whole; or, for a cycle, blank and then filled. A record can only be made whole. */
    private record Maker(
            MethodHandle whole,
            @Nullable MethodHandle blank,
            @Nullable MethodHandle fill) {}

    Bean(Class<?> type, Members members) throws ReflectiveOperationException {
        super(
                type,
                members.areFinal() ? Level.IMMUTABLE : Level.MUTABLE,
                type.isRecord() ? ALL : 0,
                members.types(),
                0);
        this.members = members;
        this.bytes = members.bytes();
        this.constants = new Constants(type);
        this.ofSpring = type.getName().startsWith("org.springframework.");
        this.hasKeys = Map.class.isAssignableFrom(type) || Set.class.isAssignableFrom(type);
        this.hasOwnTable = hasKeys
                && members.fields.stream().anyMatch(field -> field.getType().isArray());
        this.hashes = members.fields.stream().anyMatch(CachedHashes::isSuspect)
                ? new CachedHashes(type, members.fields)
                : null;
        this.lazyFields = Hibernate.hasLazyFields(type) ? new Hibernate(type) : null;
    }

    @Override
    public String name() {
        String known = name;
        if (known == null) {
            known = members.name();
            name = known;
        }
        return known;
    }

    @Override
    public Shape shape(Object value) throws ReflectiveOperationException {
        if (lazyFields != null) {
            lazyFields.requireLoaded(value, members.fields);
        }
        // Spring's constants are immutable even where, like a MediaType, they cache something in a field.
        Shape constant = ofSpring ? constants.holding(value) : null;
        return constant == null ? this : constant;
    }

    @Override
    @Nullable
    Object[] parts(Object value) {
        return members.read(value);
    }

    @Override
    Object create(@Nullable Object[] parts) throws Throwable {
        MethodHandle blank = maker().blank;
        return blank == null ? make(parts) : (Object) blank.invokeExact();
    }

    @Override
    void fill(Object target, @Nullable Object[] parts) throws Throwable {
        MethodHandle fill = maker().fill;
        if (fill != null) {
            fill.invokeExact(target, parts);
        }
    }

    @Override
    Object make(@Nullable Object[] parts) throws Throwable {
        return (Object) maker().whole.invokeExact(parts);
    }

    @Override
    boolean intact(Object made, @Nullable Object[] parts) throws Throwable {
        boolean complete = heads == ALL ? super.intact(made, parts) : parts.length == members.fields.size();
        return complete && (!hasKeys || findsItsKeys(made));
    }

    /** Whether a record's constructor kept something else than the object of a node, as a defensive copy is. */
    boolean replacedAPart(Object made, @Nullable Object[] parts) {
        @Nullable Object[] held = null;
        for (int i = 0; heads == ALL && i < parts.length; i++) {
            if (parts[i] instanceof Node given) {
                held = held == null ? parts(made) : held;
                if (held[i] != given.source) {
                    return true;
                }
            }
        }
        return false;
    }

    /** That a copy {@link #findsItsKeys} can be luck, and the next copy's keys would hash in yet another way. */
    @Override
    boolean survives(Object original, Object copy) {
        return !hasOwnTable || hashOfKeys(original) == hashOfKeys(copy);
    }

    private static int hashOfKeys(Object container) {
        Set<?> keys = container instanceof Map<?, ?> map ? map.keySet() : (Set<?>) container;
        return keys.stream().mapToInt(Objects::hashCode).sum();
    }

    /** A set's or a map's own hash field is left alone: whether it finds its keys is checked where it is read. */
    void forgetHashes(Object value, @Nullable Object[] parts) throws ReflectiveOperationException {
        for (int i = 0; hashes != null && !hasKeys && i < parts.length; i++) {
            if (CachedHashes.isSuspect(members.fields.get(i))) {
                parts[i] = hashes.forAnotherJvm(value, members.fields.get(i));
            }
        }
        members.requireNoTransientContent(parts, 0);
    }

    /** A library's own hash table is copied slot by slot, which is wrong if the hash codes have changed. */
    static boolean findsItsKeys(Object made) {
        if (made instanceof Map<?, ?> map) {
            return map.keySet().stream().allMatch(map::containsKey);
        }
        return !(made instanceof Set<?> set) || set.stream().allMatch(set::contains);
    }

    @Override
    String label(int index) {
        return "." + members.fields.get(index).getName();
    }

    @Override
    long bytes(@Nullable Object[] parts) {
        return bytes;
    }

    private Maker maker() throws ReflectiveOperationException {
        Maker known = maker;
        if (known == null) {
            MethodHandle fill = heads == ALL ? null : members.writer(0);
            known = fill == null
                    ? new Maker(members.canonicalConstructor(), null, null)
                    : new Maker(members.blankThen(fill), Allocators.blank(type()), fill);
            maker = known;
        }
        return known;
    }
}
