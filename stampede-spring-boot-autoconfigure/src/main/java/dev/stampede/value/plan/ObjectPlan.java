package dev.stampede.value.plan;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** The plan of an ordinary class or a record, whose parts are its fields. */
public final class ObjectPlan extends Plan {

    /** Makes an object whole; or, for a cycle, blank and then filled. A record can only be made whole. */
    private record Maker(
            MethodHandle whole,
            @Nullable MethodHandle blank,
            @Nullable MethodHandle fill) {}

    public final boolean isRecord;

    final Constants constants;
    private final OwnFields fields;
    private final long bytes;
    private final boolean isSprings;
    private final boolean hasKeys;

    /** Made on first use, which most immutable classes never come to. A race makes an equal one. */
    private @Nullable Maker maker;

    ObjectPlan(Class<?> type, OwnFields fields) throws ReflectiveOperationException {
        super(
                fields.planName(),
                type,
                fields.areFinal() ? Mutability.IMMUTABLE : Mutability.MUTABLE,
                type.isRecord() ? ALL : 0,
                fields.types(),
                0);
        this.fields = fields;
        this.bytes = fields.bytes();
        this.constants = Constants.ofClass(type);
        this.isRecord = type.isRecord();
        this.isSprings = type.getName().startsWith("org.springframework.");
        this.hasKeys = fields.hasKeys();
    }

    /** Spring's constants are immutable even where, like a {@code MediaType}, they cache something in a field. */
    @Override
    public Plan planOf(Object value) {
        return isSprings ? orConstant(value) : this;
    }

    /** Returns the plan of a constant if this object is one, and otherwise this plan. */
    public Plan orConstant(Object value) {
        Plan constant = constants.holding(value);
        return constant == null ? this : constant;
    }

    @Override
    public @Nullable Object[] parts(Object value) {
        return fields.read(value);
    }

    @Override
    public Object create(@Nullable Object[] parts) throws Throwable {
        MethodHandle blank = maker().blank;
        return blank == null ? make(parts) : (Object) blank.invokeExact();
    }

    @Override
    public void fill(Object target, @Nullable Object[] parts) throws Throwable {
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
    public boolean needsCheck() {
        return isRecord || hasKeys;
    }

    @Override
    public boolean isIntact(Object made, @Nullable Object[] parts) throws Throwable {
        return (!isRecord || alike(parts(made), parts)) && (!hasKeys || findsItsKeys(made));
    }

    /** Returns whether a record's constructor kept the very objects that it was given, and not copies of them. */
    public boolean keptItsArguments(Object made, @Nullable Object[] parts) {
        @Nullable Object[] held = parts(made);
        boolean kept = !hasKeys;
        for (int i = 0; kept && i < held.length; i++) {
            kept = held[i] == parts[i]
                    || (inline(i) != null && requireNonNull(held[i]).equals(parts[i]));
        }
        return kept;
    }

    /** Returns whether this is a library's set or map with a hash table of its own, which is copied slot by slot. */
    public boolean hasOwnTable() {
        return hasKeys && fields.list.stream().anyMatch(field -> field.getType().isArray());
    }

    @Override
    public OwnFields ownFields() {
        return fields;
    }

    @Override
    public String label(int index) {
        return fields.label(index);
    }

    @Override
    public long bytes(@Nullable Object[] parts) {
        return bytes;
    }

    private Maker maker() throws ReflectiveOperationException {
        Maker known = maker;
        if (known == null) {
            known = isRecord ? new Maker(fields.canonicalConstructor(), null, null) : blankThenFill();
            maker = known;
        }
        return known;
    }

    private Maker blankThenFill() throws ReflectiveOperationException {
        MethodHandle blank = Allocators.blank(type);
        MethodHandle fill = fields.writer();
        MethodHandle target = MethodHandles.dropArguments(MethodHandles.identity(Object.class), 1, Object[].class);
        return new Maker(MethodHandles.foldArguments(MethodHandles.foldArguments(target, fill), blank), blank, fill);
    }
}
