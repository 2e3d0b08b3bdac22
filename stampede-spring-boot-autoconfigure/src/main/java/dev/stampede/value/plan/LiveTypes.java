package dev.stampede.value.plan;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types whose instances are used up by reading, or stand for something outside the heap. They go by name. */
public final class LiveTypes {

    /** These are neither keys nor results. */
    private static final Set<String> LIVE = Set.of(
            "java.io.InputStream",
            "java.io.OutputStream",
            "java.io.Reader",
            "java.io.Writer",
            "java.lang.ClassLoader",
            "java.lang.Thread",
            "java.nio.channels.Channel",
            "java.sql.Wrapper",
            "java.util.Enumeration",
            "java.util.Iterator",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Flow$Publisher",
            "java.util.concurrent.Future",
            "java.util.stream.BaseStream",
            "jakarta.persistence.EntityManager",
            "kotlinx.coroutines.flow.Flow",
            "org.reactivestreams.Publisher");

    private static final Set<String> NO_KEY = Set.of(
            "java.util.IdentityHashMap",
            "jakarta.servlet.ServletRequest",
            "jakarta.servlet.ServletResponse",
            "jakarta.servlet.http.HttpSession",
            "kotlinx.coroutines.Job",
            "org.springframework.http.HttpRequest",
            "org.springframework.web.context.request.WebRequest",
            "org.springframework.web.multipart.MultipartFile",
            "org.springframework.web.reactive.function.server.ServerRequest",
            "org.springframework.web.server.ServerWebExchange",
            "org.springframework.web.server.WebSession",
            "org.springframework.web.servlet.function.ServerRequest");

    private static final Set<String> NO_RESULT = Set.of(
            "java.lang.AutoCloseable",
            "java.sql.Blob",
            "java.sql.Clob",
            "java.util.Spliterator",
            "java.util.concurrent.Executor",
            "org.springframework.aop.SpringProxy",
            "org.springframework.beans.factory.BeanFactory");

    private static final Set<String> FUNCTIONS =
            Set.of("java.lang.Runnable", "java.util.concurrent.Callable", "kotlin.Function");

    private LiveTypes() {}

    /** Returns why a class gives no key whatever its fields hold, or null. */
    public static @Nullable String asKey(Class<?> type) {
        if (Types.inherits(type, LIVE) || Types.inherits(type, NO_KEY)) {
            return "live, as a stream, a future or a request is";
        }
        // Other functional interfaces, such as Comparator and Specification, are often implemented by records.
        boolean function = type.isInterface()
                && (type.getPackageName().equals("java.util.function") || Types.inherits(type, FUNCTIONS));
        return function || type.isHidden() ? "a function" : null;
    }

    /** Names a live type that the declared type of a result is or holds, or returns null. */
    public static @Nullable String asResult(Slot declared) {
        if (isLiveResult(declared.raw)) {
            return declared.raw.getName() + " is live and can serve only one caller";
        }
        Stream<Slot> held = holdsItsArguments(declared.raw) ? declared.arguments.stream() : Stream.empty();
        return held.map(LiveTypes::asResult)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    static boolean isLiveResult(Class<?> type) {
        return !type.isEnum()
                && (Types.inherits(type, LIVE) || Types.inherits(type, NO_RESULT))
                && AdaptedPlan.of(type) == null;
    }

    /** A {@code Class<InputStream>} or a {@code Supplier<InputStream>} holds no stream. */
    private static boolean holdsItsArguments(Class<?> raw) {
        return raw.isInterface()
                ? Iterable.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw) || raw == Map.Entry.class
                : raw != Class.class;
    }
}
