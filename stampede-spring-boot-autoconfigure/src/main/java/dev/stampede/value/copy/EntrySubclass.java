package dev.stampede.value.copy;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.util.AbstractMap.SimpleEntry;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A subclass of one of the JDK's map entries, as Guava's are. Its parts are its key, its value and its own fields. */
final class EntrySubclass extends Shape {
    private static final int HEADS = 2;

    private final Members members;
    private final String name;
    private final Constructor<?> allocator;
    private final MethodHandle writer;

    EntrySubclass(Class<?> type, Class<?> base, Members members) throws ReflectiveOperationException {
        super(
                type,
                base == SimpleImmutableEntry.class && members.areFinal() ? Level.IMMUTABLE : Level.MUTABLE,
                HEADS,
                Stream.concat(Stream.of(Map.Entry.class.getTypeParameters()), members.types().stream())
                        .toList(),
                0);
        this.members = members;
        this.name = members.name();
        this.allocator = Allocators.through(type, base.getConstructor(Object.class, Object.class));
        this.writer = members.writer(HEADS);
    }

    static boolean covers(Class<?> base) {
        return base == SimpleImmutableEntry.class || base == SimpleEntry.class;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    @Nullable
    Object[] parts(Object value) {
        Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
        return concat(new Object[] {entry.getKey(), entry.getValue()}, members.read(value));
    }

    @Override
    Object create(@Nullable Object[] parts) throws Throwable {
        return allocator.newInstance(Node.value(parts[0]), Node.value(parts[1]));
    }

    @Override
    void fill(Object target, @Nullable Object[] parts) throws Throwable {
        writer.invokeExact(target, parts);
    }
}
