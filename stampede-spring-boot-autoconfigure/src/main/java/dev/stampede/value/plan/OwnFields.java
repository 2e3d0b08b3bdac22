package dev.stampede.value.plan;

import static java.lang.invoke.MethodType.methodType;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields that make up the value of an application's object, and the method handles that read or write them all in
 * one call. The JIT compiles such a handle as it would a copy constructor.
 */
final class OwnFields {

    static final MethodType FILL = methodType(void.class, Object.class, Object[].class);
    static final MethodHandle NEVER = MethodHandles.empty(FILL.changeReturnType(boolean.class));

    private static final Set<String> CACHED_VIEWS = Set.of("keySet", "values", "entrySet");
    private static final String LAZY_LOADER = "$$_hibernate_attributeInterceptor";

    final List<Field> list;
    final Function<Object, @Nullable Object[]> reader;
    final boolean hasKeys;

    /** The size of an object with these fields. */
    final long bytes;

    private final Class<?> type;
    private final Field[] local;

    OwnFields(Class<?> type) {
        this.type = type;
        Stream<Field> kept =
                Fields.of(type).list().stream().filter(field -> !isLeftOut(field) && !Fields.isLibraryCache(field));
        if (type.isRecord()) {
            List<String> order = Arrays.stream(type.getRecordComponents())
                    .map(RecordComponent::getName)
                    .toList();
            kept = kept.sorted(Comparator.comparing(field -> order.indexOf(field.getName())));
        }
        this.list = kept.toList();
        this.reader = Fields.reader(list);
        this.hasKeys = Map.class.isAssignableFrom(type) || Set.class.isAssignableFrom(type);
        long widths = list.stream().map(Field::getType).mapToLong(Types::width).sum();
        this.bytes = (12 + widths + 7) & ~7;
        this.local = list.stream().filter(this::mustStayLocal).toArray(Field[]::new);
    }

    /** Refuses an object with content in a transient field, which may be a secret, or with a stored hash code. */
    void requirePortable(@Nullable Object[] parts) {
        for (Field field : local) {
            if (hasContent(parts[list.indexOf(field)], field)) {
                throw new Refusal("has content that must not leave this JVM: "
                        + field.getDeclaringClass().getSimpleName() + "." + field.getName()
                        + (Fields.isTransient(field) ? " is transient" : " stores a hash code")
                        + ". Clear the field, register a ValueAdapter");
            }
        }
    }

    boolean areFinal() {
        return list.stream().allMatch(field -> Modifier.isFinal(field.getModifiers()));
    }

    List<Type> types() {
        return list.stream().map(Field::getGenericType).toList();
    }

    /** Returns the class's name and a fingerprint of its fields. */
    String planName() {
        String layout = list.stream().map(Fields::describe).collect(Collectors.joining(","));
        long digest = UUID.nameUUIDFromBytes(layout.getBytes(UTF_8)).getMostSignificantBits();
        return type.getName() + "#" + Long.toString(digest >>> 28, Character.MAX_RADIX);
    }

    String label(int index) {
        return "." + list.get(index).getName();
    }

    /** Returns {@code (Object target, Object[] parts)void}, which sets the fields. */
    MethodHandle writer() throws ReflectiveOperationException {
        List<MethodHandle> steps = new ArrayList<>();
        for (Field field : list) {
            MethodHandle setter = MethodHandles.lookup().unreflectSetter(field);
            steps.add(MethodHandles.filterArguments(setter, 1, part(steps.size(), field.getType()))
                    .asType(FILL));
        }
        return Fields.inTurn(steps, FILL);
    }

    /** Returns {@code (Object[] parts)Object}, which calls a record's constructor: nothing else can set its fields. */
    MethodHandle canonicalConstructor() throws ReflectiveOperationException {
        Class<?>[] types = list.stream().map(Field::getType).toArray(Class<?>[]::new);
        Constructor<?> constructor = type.getDeclaredConstructor(types);
        constructor.setAccessible(true);
        MethodHandle handle = MethodHandles.lookup().unreflectConstructor(constructor);
        for (int i = 0; i < types.length; i++) {
            handle = MethodHandles.filterArguments(handle, i, part(i, types[i]));
        }
        return MethodHandles.permuteArguments(handle, methodType(type, Object[].class), new int[types.length])
                .asType(methodType(Object.class, Object[].class));
    }

    /** Returns {@code (Object made, Object[] parts)boolean}, which tells whether the fields hold these very parts. */
    MethodHandle comparer() throws ReflectiveOperationException {
        MethodHandle all =
                MethodHandles.dropArguments(MethodHandles.constant(boolean.class, true), 0, FILL.parameterList());
        MethodType test = methodType(boolean.class, boolean.class, Object.class, Object.class);
        MethodHandle same = MethodHandles.lookup().findStatic(OwnFields.class, "isSame", test);
        for (int i = 0; i < list.size(); i++) {
            MethodHandle one =
                    MethodHandles.insertArguments(same, 0, list.get(i).getType().isPrimitive());
            one = MethodHandles.filterArguments(one, 0, Fields.getter(list.get(i)), element(i));
            all = MethodHandles.guardWithTest(one, all, NEVER);
        }
        return all;
    }

    @SuppressWarnings("UnusedMethod") // A handle calls it.
    private static boolean isSame(boolean isPrimitive, Object held, Object given) {
        return isPrimitive ? held.equals(given) : held == given;
    }

    /** Returns {@code (Object[] parts)type}, which gives the object for one part. */
    private static MethodHandle part(int index, Class<?> type) throws ReflectiveOperationException {
        MethodHandle part = element(index);
        if (!type.isPrimitive() && type != String.class) {
            MethodType unary = methodType(Object.class, Object.class);
            part = MethodHandles.filterReturnValue(part, MethodHandles.lookup().findStatic(Node.class, "value", unary));
        }
        return part.asType(methodType(type, Object[].class).wrap()).asType(methodType(type, Object[].class));
    }

    private static MethodHandle element(int index) {
        return MethodHandles.insertArguments(MethodHandles.arrayElementGetter(Object[].class), 1, index);
    }

    /** Leaves out what ties an enhanced entity to its session, and the views that a map makes again on demand. */
    private boolean isLeftOut(Field field) {
        if (Fields.isEnhancement(field)) {
            return !field.getName().equals(LAZY_LOADER);
        }
        return Map.class.isAssignableFrom(type)
                && CACHED_VIEWS.contains(field.getName())
                && Fields.isTransient(field)
                && !Modifier.isFinal(field.getModifiers());
    }

    private boolean mustStayLocal(Field field) {
        // Whether a set or a map finds its keys is checked where it is read.
        return (!hasKeys && Fields.storesHashCode(type, field))
                || (Fields.isTransient(field)
                        && !field.getName().equals(LAZY_LOADER)
                        && !Types.isKnownLibrary(field.getDeclaringClass()));
    }

    private static boolean hasContent(@Nullable Object part, Field field) {
        if (part instanceof Node node) {
            return !(node.plan instanceof CollectionPlan) || node.parts.length > node.plan.heads;
        } else if (part instanceof Collection<?> || part instanceof Map<?, ?>) {
            return CollectionPlan.contents(part).length > 0;
        }
        return !Objects.equals(Fields.unset(field), part);
    }
}
