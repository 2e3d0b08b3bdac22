package dev.stampede.value.plan;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The instance fields of a class, transient and synthetic ones included.
 *
 * @param list the accessible fields: those of superclasses first, and by name within a class
 * @param closedBase the nearest class in the hierarchy whose fields its module hides, such as {@code ArrayList}; its
 *     fields and those above it are missing from {@code list}. Null if the list is complete.
 */
public record Fields(List<Field> list, @Nullable Class<?> closedBase) {
    private static final MethodHandle STORE = MethodHandles.arrayElementSetter(Object[].class);
    private static final MethodType READ = MethodType.methodType(void.class, Object[].class, Object.class);
    private static final Set<Class<?>> HASH_TYPES = Set.of(int.class, Integer.class, boolean.class);

    private static final Set<String> LIBRARY_CACHES = Set.of(
            "org.joda.time.LocalDate.iHash",
            "org.springframework.util.MimeType.hash",
            "org.springframework.util.MimeType.toStringValue");

    public static Stream<Field> declaredBy(Class<?> type) {
        return Arrays.stream(type.getDeclaredFields()).filter(field -> !Modifier.isStatic(field.getModifiers()));
    }

    public static boolean isTransient(Field field) {
        return Modifier.isTransient(field.getModifiers());
    }

    /** Returns whether Hibernate's bytecode enhancement added the field. */
    public static boolean isEnhancement(Field field) {
        return field.getName().startsWith("$$_hibernate_");
    }

    /** Returns whether a common library is known to fill the field from the others, when it is first needed. */
    public static boolean isLibraryCache(Field field) {
        return LIBRARY_CACHES.contains(field.getDeclaringClass().getName() + "." + field.getName());
    }

    /** Returns whether a bean's field is an {@code int} or a flag with "hash" in its name. */
    public static boolean isNamedHash(Field field) {
        return !field.getDeclaringClass().isRecord()
                && HASH_TYPES.contains(field.getType())
                && field.getName().toLowerCase(Locale.ROOT).contains("hash");
    }

    /** Returns whether a field looks like the stored result of {@code hashCode}, which may differ between JVMs. */
    public static boolean storesHashCode(Class<?> type, Field field) {
        return isNamedHash(field)
                && field.getType() != boolean.class
                && !field.getName().toLowerCase(Locale.ROOT).contains("hashtag")
                && Types.overrides(type, "hashCode");
    }

    /** Returns what a field holds before anything is assigned to it: null, zero or false. */
    public static @Nullable Object unset(Field field) {
        return field.getType().isPrimitive() ? Array.get(Array.newInstance(field.getType(), 1), 0) : null;
    }

    /** Reads an accessible field. */
    public static @Nullable Object get(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns what reads accessible fields of an object into a new array, in one call that the JIT compiles whole. */
    public static Function<Object, @Nullable Object[]> reader(List<Field> fields) {
        List<MethodHandle> steps = new ArrayList<>();
        for (Field field : fields) {
            MethodHandle store = MethodHandles.insertArguments(STORE, 1, steps.size());
            steps.add(MethodHandles.filterArguments(store, 1, getter(field)));
        }
        MethodHandle all = inTurn(steps, READ);
        int size = fields.size();
        return owner -> {
            Object[] values = new Object[size];
            try {
                all.invokeExact(values, owner);
            } catch (RuntimeException | Error e) {
                throw e;
            } catch (Throwable e) {
                throw new UndeclaredThrowableException(e);
            }
            return values;
        };
    }

    /** Joins handles of one type that return nothing. It halves the list, because the JIT stops inlining a long chain. */
    static MethodHandle inTurn(List<MethodHandle> steps, MethodType type) {
        if (steps.size() < 2) {
            return steps.isEmpty() ? MethodHandles.empty(type) : steps.get(0);
        }
        int middle = steps.size() / 2;
        return MethodHandles.foldArguments(
                inTurn(steps.subList(middle, steps.size()), type), inTurn(steps.subList(0, middle), type));
    }

    static MethodHandle getter(Field field) {
        try {
            return MethodHandles.lookup().unreflectGetter(field).asType(MethodType.genericMethodType(1));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    public static Fields of(Class<?> type) {
        List<Field> own =
                declaredBy(type).sorted(Comparator.comparing(Field::getName)).toList();
        // --add-opens must not change how a JDK class is treated.
        if (!own.isEmpty() && (Types.isJdk(type) || !own.stream().allMatch(Field::trySetAccessible))) {
            return new Fields(List.of(), type);
        }
        Class<?> parent = type.getSuperclass();
        Fields inherited = parent == null ? new Fields(List.of(), null) : of(parent);
        List<Field> all = new ArrayList<>(inherited.list);
        all.addAll(own);
        return new Fields(List.copyOf(all), inherited.closedBase);
    }

    /** Returns the text by which a change to a field is noticed. */
    public static String describe(Field field) {
        return field.getDeclaringClass().getName() + "." + field.getName() + ":"
                + field.getGenericType().getTypeName();
    }
}
