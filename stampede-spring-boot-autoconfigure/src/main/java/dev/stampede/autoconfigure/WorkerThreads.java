package dev.stampede.autoconfigure;

import dev.stampede.core.time.ThreadScheduler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/**
 * Makes the workers' threads, virtual where the application's are. They inherit no thread-locals, since whichever
 * caller happens to start a thread, others will use it.
 */
final class WorkerThreads {

    private static final String PREFIX = "stampede-worker-";

    private WorkerThreads() {}

    static ThreadScheduler scheduler(Environment environment, @Nullable ClassLoader loader) {
        // Boot's own Threading enum is not in the same package in 3.5 and 4.
        boolean virtual = Runtime.version().feature() >= 21
                && environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false);
        ThreadFactory threads = virtual ? virtualThreads() : platformThreads();
        return new ThreadScheduler(
                task -> {
                    Thread thread = threads.newThread(task);
                    thread.setContextClassLoader(loader);
                    return thread;
                },
                virtual);
    }

    private static ThreadFactory platformThreads() {
        AtomicInteger count = new AtomicInteger();
        return task -> {
            Thread thread = new Thread(null, task, PREFIX + count.incrementAndGet(), 0, false);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** By reflection, because this is compiled for Java 17. */
    private static ThreadFactory virtualThreads() {
        try {
            Class<?> type = Class.forName("java.lang.Thread$Builder");
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            type.getMethod("name", String.class, long.class).invoke(builder, PREFIX, 1L);
            type.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
            return (ThreadFactory) type.getMethod("factory").invoke(builder);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This JVM has no virtual threads", e);
        }
    }
}
