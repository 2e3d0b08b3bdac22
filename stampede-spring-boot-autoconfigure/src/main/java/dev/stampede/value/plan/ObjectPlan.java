package dev.stampede.value.plan;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** The plan of an ordinary class or a record, whose parts are its fields. */
public final class ObjectPlan extends Plan {

    /** Makes an object whole; or, for a cycle, created and then filled. {@code holds} checks a record. */
    private record Handles(MethodHandle whole, MethodHandle create, MethodHandle fill, MethodHandle holds) {}

    public final boolean isRecord;

    final Constants constants;
    private final OwnFields fields;
    private final boolean isSprings;

    /** Whether an object may be a sentinel, which code compares with a constant that another class holds. */
    private final boolean hasOnlyIdentity;

    /** Made on first use, which most immutable classes never come to. A race makes an equal one. */
    private @Nullable Handles handles;

    ObjectPlan(Class<?> type, OwnFields fields) throws ReflectiveOperationException {
        super(
                fields.planName(),
                type,
                Mutability.of(fields.areFinal()),
                type.isRecord() ? ALL : 0,
                fields.types(),
                type.isRecord() || fields.hasKeys || !Allocators.AVAILABLE ? Risk.RUNS_CODE : Risk.NONE);
        this.fields = fields;
        this.constants = Constants.ofClass(type);
        this.isRecord = type.isRecord();
        this.isSprings = type.getName().startsWith("org.springframework.");
        this.hasOnlyIdentity = fields.list.isEmpty() && !isRecord && !Comparator.class.isAssignableFrom(type);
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
        return fields.reader.apply(value);
    }

    @Override
    public Object create(@Nullable Object[] parts) throws Throwable {
        return (Object) handles().create().invokeExact(parts);
    }

    @Override
    public void fill(Object target, @Nullable Object[] parts) throws Throwable {
        handles().fill().invokeExact(target, parts);
    }

    @Override
    public Object make(@Nullable Object[] parts, boolean flat) throws Throwable {
        return (Object) handles().whole().invokeExact(parts);
    }

    @Override
    public boolean isIntact(Object made, @Nullable Object[] parts) {
        return !fields.hasKeys || findsItsKeys(made);
    }

    @Override
    public boolean mayReplaceParts(Object made, @Nullable Object[] parts) {
        return isRecord;
    }

    @Override
    public void requirePortable(@Nullable Object[] parts) {
        if (hasOnlyIdentity) {
            throw new Refusal("has no fields, so only its identity tells what it is. Use an enum or a record");
        }
        fields.requirePortable(parts);
    }

    @Override
    public String label(int index) {
        return fields.label(index);
    }

    @Override
    public long bytes(@Nullable Object[] parts) {
        return fields.bytes;
    }

    /** Returns whether a record's constructor kept the very objects that it was given, and not copies of them. */
    public boolean keptItsArguments(Object made, @Nullable Object[] parts) throws Throwable {
        return !fields.hasKeys && (boolean) handles().holds().invokeExact(made, parts);
    }

    /** Returns whether this is a library's set or map with a hash table of its own, which is copied slot by slot. */
    public boolean hasOwnTable() {
        return fields.hasKeys
                && fields.list.stream().anyMatch(field -> field.getType().isArray());
    }

    private Handles handles() throws ReflectiveOperationException {
        Handles known = handles;
        if (known == null) {
            known = newHandles();
            handles = known;
        }
        return known;
    }

    private Handles newHandles() throws ReflectiveOperationException {
        if (isRecord) {
            MethodHandle whole = fields.canonicalConstructor();
            return new Handles(whole, whole, MethodHandles.empty(OwnFields.FILL), fields.comparer());
        }
        MethodHandle blank = MethodHandles.dropArguments(Allocators.blank(type), 0, Object[].class);
        MethodHandle fill = fields.writer();
        MethodHandle target = MethodHandles.dropArguments(MethodHandles.identity(Object.class), 1, Object[].class);
        MethodHandle whole = MethodHandles.foldArguments(MethodHandles.foldArguments(target, fill), blank);
        return new Handles(whole, blank, fill, OwnFields.NEVER);
    }
}
