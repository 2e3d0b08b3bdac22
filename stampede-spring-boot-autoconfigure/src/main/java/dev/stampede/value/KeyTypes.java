package dev.stampede.value;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Knows the types that have no content. They are matched by name, since most are optional dependencies. */
final class KeyTypes {

    private static final Map<String, Set<String>> WITHOUT_CONTENT = Map.of(
            "a stream, which can be read only once",
            Set.of(
                    "java.io.InputStream",
                    "java.io.OutputStream",
                    "java.io.Reader",
                    "java.io.Writer",
                    "java.nio.channels.Channel",
                    "java.util.stream.BaseStream",
                    "java.util.Iterator",
                    "java.util.Enumeration",
                    "org.springframework.web.multipart.MultipartFile"),
            "a value that has not arrived yet",
            Set.of(
                    "java.util.concurrent.Future",
                    "java.util.concurrent.CompletionStage",
                    "java.util.concurrent.Flow$Publisher",
                    "org.reactivestreams.Publisher",
                    "kotlinx.coroutines.flow.Flow",
                    "kotlinx.coroutines.Job"),
            "a live request, session or connection",
            Set.of(
                    "jakarta.servlet.ServletRequest",
                    "jakarta.servlet.ServletResponse",
                    "jakarta.servlet.http.HttpSession",
                    "jakarta.persistence.EntityManager",
                    "java.sql.Wrapper",
                    "org.springframework.http.HttpRequest",
                    "org.springframework.web.context.request.WebRequest",
                    "org.springframework.web.server.ServerWebExchange",
                    "org.springframework.web.server.WebSession",
                    "org.springframework.web.servlet.function.ServerRequest",
                    "org.springframework.web.reactive.function.server.ServerRequest"),
            "known only by identity",
            Set.of("java.lang.Thread", "java.lang.ClassLoader", "java.util.IdentityHashMap"));

    private KeyTypes() {}

    /** Why this class has no content whatever its fields hold, or null. */
    static @Nullable String withoutContent(Class<?> type) {
        for (Map.Entry<String, Set<String>> kind : WITHOUT_CONTENT.entrySet()) {
            if (kind.getValue().stream().anyMatch(supertypes(type)::contains)) {
                return kind.getKey();
            }
        }
        boolean function = type.isInterface()
                && (type.isAnnotationPresent(FunctionalInterface.class)
                        || supertypes(type).contains("kotlin.Function"));
        return function || type.isHidden() ? "a function" : null;
    }

    /** The names of a class and of all that it extends or implements. */
    static Set<String> supertypes(Class<?> type) {
        return SUPERTYPES.get(type);
    }

    private static final ClassValue<Set<String>> SUPERTYPES = new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> type) {
            Set<String> names = new HashSet<>(Set.of(type.getName()));
            Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                    .forEach(parent -> names.addAll(get(parent)));
            return names;
        }
    };

    static @Nullable String objection(Type declared) {
        return objection(declared, new HashSet<>());
    }

    private static @Nullable String objection(Type declared, Set<Type> seen) {
        if (!seen.add(declared)) {
            return null;
        }
        if (declared instanceof Class<?> type && !type.isArray() && !type.isPrimitive()) {
            boolean exact = Modifier.isFinal(type.getModifiers());
            String reason = exact && KeyReader.forClass(type) instanceof KeyReader.Refusal refusal
                    ? refusal.reason()
                    : withoutContent(type);
            if (reason != null) {
                return type.getName() + " is " + reason;
            }
        }
        return contents(declared)
                .map(inner -> objection(inner, seen))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private static Stream<? extends Type> contents(Type declared) {
        if (declared instanceof Class<?> type) {
            return type.isRecord()
                    ? Fields.of(type).list().stream().map(field -> field.getGenericType())
                    : Stream.ofNullable(type.getComponentType());
        } else if (declared instanceof ParameterizedType generic && generic.getRawType() instanceof Class<?> raw) {
            boolean container =
                    Collection.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw) || raw == Optional.class;
            return Stream.concat(Stream.of(raw), container ? Stream.of(generic.getActualTypeArguments()) : Stream.of());
        } else if (declared instanceof GenericArrayType array) {
            return Stream.of(array.getGenericComponentType());
        } else if (declared instanceof WildcardType wildcard) {
            return Stream.of(wildcard.getUpperBounds());
        }
        return declared instanceof TypeVariable<?> variable ? Stream.of(variable.getBounds()) : Stream.of();
    }
}
