package dev.stampede.spring.context;

import dev.stampede.core.LoadContext;
import dev.stampede.spring.settings.Classpath;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.scheduler.Schedulers;

/**
 * Makes Reactor's schedulers carry a load to their threads, for as long as the application runs. Any load, even a
 * blocking one, may hand them a coalesced call, and there no Reactor context shows the load.
 */
public final class SchedulerHook implements AutoCloseable {

    private static final boolean REACTOR = Classpath.has("reactor.core.scheduler.Schedulers");
    private static final AtomicInteger HOOKS = new AtomicInteger();

    /** Reactor's hooks belong to the whole JVM, so each application has a key of its own. */
    private final String key = SchedulerHook.class.getName() + HOOKS.incrementAndGet();

    /** Sets the hook, if the application has Reactor. */
    public SchedulerHook() {
        if (REACTOR) {
            Schedulers.onScheduleHook(key, LoadContext::carry);
        }
    }

    @Override
    public void close() {
        if (REACTOR) {
            Schedulers.resetOnScheduleHook(key);
        }
    }
}
