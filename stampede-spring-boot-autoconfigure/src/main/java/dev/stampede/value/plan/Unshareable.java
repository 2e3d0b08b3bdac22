package dev.stampede.value.plan;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Types whose instances are used up by reading, or stand for something outside the heap. */
public final class Unshareable {
    private static final Set<String> SUPERTYPES = Set.of(
            "java.lang.AutoCloseable",
            "java.lang.ClassLoader",
            "java.lang.Thread",
            "java.sql.Blob",
            "java.sql.Clob",
            "java.util.Enumeration",
            "java.util.Iterator",
            "java.util.Spliterator",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Executor",
            "java.util.concurrent.Flow$Publisher",
            "java.util.concurrent.Future",
            "javax.sql.DataSource",
            "kotlinx.coroutines.flow.Flow",
            "org.reactivestreams.Publisher",
            "org.springframework.aop.SpringProxy",
            "org.springframework.beans.factory.BeanFactory");

    private Unshareable() {}

    static boolean isLive(Class<?> type) {
        return !type.isEnum() && Types.inherits(type, SUPERTYPES) && AdaptedPlan.of(type) == null;
    }

    /** Names a live type that a declared type is or holds. */
    public static @Nullable String objection(Slot declared) {
        if (isLive(declared.raw)) {
            return declared.raw.getName() + " is live and can serve only one caller";
        }
        Stream<Slot> held = holdsItsArguments(declared.raw) ? declared.arguments.stream() : Stream.empty();
        return held.map(Unshareable::objection)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** A {@code Class<InputStream>} or a {@code Supplier<InputStream>} holds no stream. */
    private static boolean holdsItsArguments(Class<?> raw) {
        return raw.isInterface()
                ? Iterable.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw) || raw == Map.Entry.class
                : raw != Class.class;
    }
}
