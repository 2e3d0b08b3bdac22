package dev.stampede.value.codec;

import dev.stampede.value.plan.Fields;
import dev.stampede.value.plan.Slot;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The classes that declared types name: through type arguments, bounds, fields and permitted subclasses. */
final class DeclaredClasses {

    private final Collection<Type> declared;
    private volatile @Nullable Map<String, Class<?>> byName;

    DeclaredClasses(Collection<Type> declared) {
        this.declared = declared;
    }

    /** Returns these classes, and the fields of the application's among them, as text. */
    String layout() {
        Stream<String> fields = byName().values().stream()
                .filter(type -> type.getClassLoader() != null)
                .flatMap(Fields::declaredBy)
                .filter(field -> !field.isSynthetic())
                .map(Fields::describe);
        return Stream.concat(byName().keySet().stream(), fields).sorted().collect(Collectors.joining(","));
    }

    /** Finds the classes on first use, since that loads them. */
    Map<String, Class<?>> byName() {
        Map<String, Class<?>> names = byName;
        if (names == null) {
            names = new HashMap<>();
            for (Type type : declared) {
                follow(Slot.of(type), names);
            }
            byName = names;
        }
        return names;
    }

    private static void follow(Slot slot, Map<String, Class<?>> names) {
        slot.arguments.forEach(argument -> follow(argument, names));
        Class<?> type = slot.raw;
        if (names.putIfAbsent(type.getName(), type) == null && type.getClassLoader() != null) {
            List<Type> named = new ArrayList<>();
            Optional.ofNullable(type.getGenericSuperclass()).ifPresent(named::add);
            Optional.ofNullable(type.getPermittedSubclasses()).map(List::of).ifPresent(named::addAll);
            Fields.declaredBy(type).forEach(field -> named.add(field.getGenericType()));
            named.forEach(each -> follow(Slot.of(each), names));
        }
    }
}
