package dev.stampede.spring.context;

import dev.stampede.core.LoadContext;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Marks the calls that a thread makes inside {@code Stampede.refresh}, but not those that their loads make. */
public final class Reloads {

    private record Mark(@Nullable LoadContext inside) {}

    private static final ThreadLocal<@Nullable Mark> MARKS = new ThreadLocal<>();

    /** Spares hits the thread-local while no thread is refreshing. */
    private static final AtomicInteger RUNNING = new AtomicInteger();

    private Reloads() {}

    public static <T extends @Nullable Object> T run(Supplier<T> calls) {
        Mark outer = MARKS.get();
        MARKS.set(new Mark(LoadContext.currentOwner()));
        RUNNING.incrementAndGet();
        try {
            return calls.get();
        } finally {
            RUNNING.decrementAndGet();
            MARKS.set(outer);
        }
    }

    public static boolean isRequested() {
        Mark mark = RUNNING.get() == 0 ? null : MARKS.get();
        return mark != null && mark.inside == LoadContext.currentOwner();
    }
}
