package dev.stampede.value.codec;

import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides by name, before a class is loaded, whether a stored value may hold it. */
final class Trust {
    /** Of the JDK's classes, only the listed values and collections have a shape: no other can be instantiated. */
    private static final Pattern BUILT_IN = Pattern.compile("java\\..*|\\[+[ZBCSIJFD]"
            + "|org\\.springframework\\.(data\\.(domain|geo)|http)\\.[\\w$]+"
            + "|org\\.springframework\\.util\\.(\\w*MultiValueMap\\w*|LinkedCaseInsensitiveMap|MimeType)(\\$\\w+)?"
            + "|(tools|com\\.fasterxml)\\.jackson\\.databind\\.node\\.\\w+"
            + "|kotlin\\.(Pair|Triple|Unit|collections\\.[\\w.$]+)");

    private static final Pattern ARRAY = Pattern.compile("\\[+L(.*);");

    private final Type declared;
    private final ClassLoader loader;
    private final List<String> packages;
    private volatile @Nullable SortedMap<String, Class<?>> reachable;

    Trust(Type declared, ClassLoader loader, List<String> packages) {
        this.declared = declared;
        this.loader = loader;
        this.packages = List.copyOf(packages);
    }

    /** Loads a trusted class without initialising it. */
    Class<?> load(String name) throws CodecException {
        Matcher array = ARRAY.matcher(name);
        String element = array.matches() ? array.group(1) : name;
        if (!isTrusted(element)) {
            // Stored bytes may be anything, so a name is shown only if a class file bears it.
            boolean real = loader.getResource(element.replace('.', '/') + ".class") != null;
            throw new CodecException((real ? element : "a class in the value")
                    + " is not trusted; add its package to stampede.redis.trusted-packages");
        }
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            throw new CodecException("a class in the value is not on the class path" + Codec.KEEP_LOCAL);
        }
    }

    /** Returns the fields of the application's classes that the declared type names, as text. */
    String layout() {
        return reachable().values().stream()
                .filter(type -> type.getClassLoader() != null)
                .flatMap(type -> Arrays.stream(type.getDeclaredFields()))
                .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
                .map(field -> field.getDeclaringClass().getName() + "." + field.getName() + ":"
                        + field.getGenericType().getTypeName())
                .sorted()
                .collect(Collectors.joining(","));
    }

    private boolean isTrusted(String name) {
        return packages.stream().anyMatch(trusted -> name.startsWith(trusted + "."))
                || BUILT_IN.matcher(name).matches()
                || reachable().containsKey(name);
    }

    /** The classes that the declared type names: through type arguments, fields and permitted subclasses. */
    private SortedMap<String, Class<?>> reachable() {
        SortedMap<String, Class<?>> names = reachable;
        if (names == null) {
            names = new TreeMap<>();
            Set<Type> seen = new HashSet<>();
            Deque<Type> pending = new ArrayDeque<>(List.of(declared));
            for (Type type = pending.poll(); type != null; type = pending.poll()) {
                if (seen.add(type)) {
                    Class<?> named = type instanceof Class<?> plain ? plain : Object.class;
                    names.put(named.getName(), named);
                    follow(type, pending);
                }
            }
            reachable = names;
        }
        return names;
    }

    private static void follow(Type type, Deque<Type> pending) {
        if (type instanceof ParameterizedType generic) {
            pending.add(generic.getRawType());
            Collections.addAll(pending, generic.getActualTypeArguments());
        } else if (type instanceof GenericArrayType array) {
            pending.add(array.getGenericComponentType());
        } else if (type instanceof WildcardType wildcard) {
            Collections.addAll(pending, wildcard.getUpperBounds());
        } else if (type instanceof TypeVariable<?> variable) {
            Collections.addAll(pending, variable.getBounds());
        } else if (type instanceof Class<?> array && array.isArray()) {
            pending.add(array.getComponentType());
        } else if (type instanceof Class<?> named && named.getClassLoader() != null) {
            if (named.getGenericSuperclass() != null) {
                pending.add(named.getGenericSuperclass());
            }
            if (named.isSealed()) {
                Collections.addAll(pending, named.getPermittedSubclasses());
            }
            for (Field field : named.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    pending.add(field.getGenericType());
                }
            }
        }
    }
}
