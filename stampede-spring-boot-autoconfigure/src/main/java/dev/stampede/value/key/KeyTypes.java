package dev.stampede.value.key;

import dev.stampede.value.plan.AdaptedPlan;
import dev.stampede.value.plan.Types;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Knows the types that have no content or no order. Those of optional dependencies are matched by name. */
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

    private static final Set<String> FUNCTIONS =
            Set.of("java.lang.Runnable", "java.util.concurrent.Callable", "kotlin.Function");

    /** The sets and maps whose order no method can rely on. */
    static final Set<Class<?>> UNORDERED = Set.of(
            HashSet.class,
            HashMap.class,
            ConcurrentHashMap.class,
            ConcurrentHashMap.KeySetView.class,
            Set.of(1, 2).getClass(),
            Set.of(1, 2, 3).getClass(),
            Map.of(1, 1, 2, 2).getClass());

    private KeyTypes() {}

    /** Returns whether an adapter serves only copies, since the type's elements or fields make a stable key. */
    static boolean goesByFields(AdaptedPlan plan) {
        return plan.isBuiltIn() && plan.type.getName().matches("(com\\.google\\.common|org\\.joda)\\..*");
    }

    /** Why this class has no content whatever its fields hold, or null. */
    static @Nullable String withoutContent(Class<?> type) {
        for (Map.Entry<String, Set<String>> kind : WITHOUT_CONTENT.entrySet()) {
            if (Types.inherits(type, kind.getValue())) {
                return kind.getKey();
            }
        }
        // Other functional interfaces, such as Comparator and Specification, are often implemented by records.
        boolean function = type.isInterface()
                && (type.getPackageName().equals("java.util.function") || Types.inherits(type, FUNCTIONS));
        return function || type.isHidden() ? "a function" : null;
    }

    /** Why no value of a declared class can be a key, for itself or for a component, or null. */
    static @Nullable String objection(Class<?> type, Set<Class<?>> seen) {
        if (type.isPrimitive() || !seen.add(type)) {
            return null;
        } else if (type.isArray()) {
            return objection(type.getComponentType(), seen);
        }
        boolean exact = Modifier.isFinal(type.getModifiers());
        String reason = exact && KeyReader.READERS.get(type) instanceof KeyReader.Refusal refusal
                ? refusal.reason()
                : withoutContent(type);
        if (reason != null) {
            return type.getName() + " is " + reason;
        }
        return Stream.ofNullable(type.getRecordComponents())
                .flatMap(Arrays::stream)
                .map(component -> objection(component.getType(), seen))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }
}
