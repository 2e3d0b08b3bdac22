package dev.stampede.value.copy;

import static java.lang.invoke.MethodType.methodType;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The fields that make up the value of an object, and method handles that write them all in one call. The JIT compiles
 * such a handle as it would a hand-written copy constructor.
 */
final class Members {
    private static final Set<String> VIEWS = Set.of("keySet", "values", "entrySet");
    private static final Pattern LIBRARIES = Pattern.compile(
            "(org\\.springframework|com\\.google\\.common|tools\\.jackson|com\\.fasterxml|kotlin)\\..*");
    private static final MethodType FILL = methodType(void.class, Object.class, Object[].class);

    final List<Field> fields;
    private final Class<?> type;
    private final Function<Object, @Nullable Object[]> reader;

    Members(Class<?> type) {
        this.type = type;
        List<Field> kept = new ArrayList<>(Fields.of(type).list());
        kept.removeIf(field -> Hibernate.isBookkeeping(field) || isCachedView(field));
        if (type.isRecord()) {
            List<String> order = Arrays.stream(type.getRecordComponents())
                    .map(RecordComponent::getName)
                    .toList();
            kept.sort((a, b) -> order.indexOf(a.getName()) - order.indexOf(b.getName()));
        }
        this.fields = List.copyOf(kept);
        this.reader = Fields.reader(fields);
    }

    /** A map makes these again on demand. A copy of one would not follow the copy of the map. */
    private boolean isCachedView(Field field) {
        return Map.class.isAssignableFrom(type)
                && VIEWS.contains(field.getName())
                && Modifier.isTransient(field.getModifiers())
                && !Modifier.isFinal(field.getModifiers());
    }

    /** Refuses an object with content in a transient field, which may be a secret. Libraries keep none there. */
    void requireNoTransientContent(@Nullable Object[] parts, int offset) {
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            if (Modifier.isTransient(field.getModifiers())
                    && !LIBRARIES.matcher(field.getDeclaringClass().getName()).matches()
                    && hasContent(parts[offset + i], field.getType())) {
                throw new Refusal("has content that must not leave this JVM: "
                        + field.getDeclaringClass().getSimpleName() + "." + field.getName() + " is transient");
            }
        }
    }

    private static boolean hasContent(@Nullable Object part, Class<?> type) {
        if (part instanceof Node node) {
            return !(node.source instanceof Collection<?> collection && collection.isEmpty());
        }
        return !Objects.equals(part, Array.get(Array.newInstance(type, 1), 0));
    }

    boolean areFinal() {
        return fields.stream().allMatch(field -> Modifier.isFinal(field.getModifiers()));
    }

    List<Type> types() {
        return fields.stream().map(Field::getGenericType).toList();
    }

    /** The class's name and a fingerprint of its fields and of the JDK class that it extends. */
    String name() {
        String layout = fields.stream()
                .map(field -> field.getDeclaringClass().getName() + "." + field.getName() + ":"
                        + field.getGenericType().getTypeName())
                .collect(Collectors.joining(",", jdkBase(type).getName() + "{", "}"));
        long digest = UUID.nameUUIDFromBytes(layout.getBytes(UTF_8)).getMostSignificantBits();
        return type.getName() + "#" + Long.toHexString(digest);
    }

    long bytes() {
        long bytes = 12;
        for (Field field : fields) {
            bytes += PrimitiveArray.width(field.getType());
        }
        return (bytes + 7) & ~7;
    }

    @Nullable
    Object[] read(Object owner) {
        return reader.apply(owner);
    }

    /** {@code (Object target, Object[] parts)void}: sets the fields to the parts that start at {@code offset}. */
    MethodHandle writer(int offset) throws ReflectiveOperationException {
        List<MethodHandle> steps = new ArrayList<>();
        for (Field field : fields) {
            MethodHandle setter = MethodHandles.lookup().unreflectSetter(field);
            steps.add(MethodHandles.filterArguments(setter, 1, part(offset + steps.size(), field.getType()))
                    .asType(FILL));
        }
        return Fields.inTurn(steps, FILL);
    }

    /** {@code (Object[] parts)Object}: makes a blank object and hands it to a {@link #writer}, in one call. */
    MethodHandle blankThen(MethodHandle writer) throws ReflectiveOperationException {
        MethodHandle target = MethodHandles.dropArguments(MethodHandles.identity(Object.class), 1, Object[].class);
        return MethodHandles.foldArguments(MethodHandles.foldArguments(target, writer), Allocators.blank(type));
    }

    /** {@code (Object[] parts)Object}: calls a record's canonical constructor, the only way to set its fields. */
    MethodHandle canonicalConstructor() throws ReflectiveOperationException {
        Class<?>[] types = fields.stream().map(Field::getType).toArray(Class<?>[]::new);
        Constructor<?> constructor = type.getDeclaredConstructor(types);
        constructor.setAccessible(true);
        MethodHandle handle = MethodHandles.lookup().unreflectConstructor(constructor);
        for (int i = 0; i < types.length; i++) {
            handle = MethodHandles.filterArguments(handle, i, part(i, types[i]));
        }
        return MethodHandles.permuteArguments(handle, methodType(type, Object[].class), new int[types.length])
                .asType(methodType(Object.class, Object[].class));
    }

    static Class<?> jdkBase(Class<?> type) {
        return Fields.isJdk(type) ? type : jdkBase(type.getSuperclass());
    }

    /** {@code (Object[] parts)type}: the object for one part. */
    private static MethodHandle part(int index, Class<?> type) throws ReflectiveOperationException {
        MethodHandle part = MethodHandles.insertArguments(MethodHandles.arrayElementGetter(Object[].class), 1, index);
        Class<?> boxed = methodType(type).wrap().returnType();
        if (!Modifier.isFinal(boxed.getModifiers()) || !Scalars.contains(boxed)) {
            MethodType unary = methodType(Object.class, Object.class);
            part = MethodHandles.filterReturnValue(part, MethodHandles.lookup().findStatic(Node.class, "value", unary));
        }
        return part.asType(methodType(boxed, Object[].class)).asType(methodType(type, Object[].class));
    }
}
