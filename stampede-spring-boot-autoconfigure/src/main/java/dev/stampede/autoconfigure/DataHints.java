package dev.stampede.autoconfigure;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/**
 * Registers the classes that a declared type can hold. Spring's binding hints follow properties, whereas keys,
 * snapshots and the codec follow fields.
 */
final class DataHints {

    private final ReflectionHints hints;
    private final Set<Class<?>> classes = new HashSet<>();
    private final Set<ResolvableType> types = new HashSet<>();

    DataHints(ReflectionHints hints) {
        this.hints = hints;
    }

    void register(ResolvableType type) {
        // A bound may mention its own variable, as in T extends Comparable<T>.
        if (!types.add(type)) {
            return;
        }
        if (type.isArray()) {
            register(type.getComponentType());
        } else {
            Arrays.stream(type.getGenerics()).forEach(this::register);
            register(type.toClass());
        }
    }

    void register(Class<?> type) {
        if (type.getClassLoader() == null || !classes.add(type)) {
            return;
        }
        // Public methods are for the components of records, and for the getters that expressions call.
        hints.registerType(type, MemberCategory.INVOKE_DECLARED_CONSTRUCTORS, MemberCategory.INVOKE_PUBLIC_METHODS);
        ReflectionUtils.doWithLocalFields(type, this::register);
        register(ResolvableType.forClass(type).getSuperType());
        if (type.isSealed()) {
            Arrays.stream(type.getPermittedSubclasses()).forEach(this::register);
        }
    }

    private void register(Field field) {
        if (!Modifier.isStatic(field.getModifiers())) {
            hints.registerField(field);
            register(ResolvableType.forField(field));
        }
    }
}
