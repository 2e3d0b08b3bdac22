package dev.stampede.spring.context;

import dev.stampede.core.LoadContext;
import dev.stampede.spring.settings.Classpath;
import io.micrometer.context.ContextSnapshotFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.slf4j.MDC;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.SimpleTimeZoneAwareLocaleContext;
import org.springframework.context.i18n.TimeZoneAwareLocaleContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.security.concurrent.DelegatingSecurityContextRunnable;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.function.SingletonSupplier;

/** Carries a thread's context to a worker: by the application's decorators, and by each library that it has. */
public final class Contexts {

    private final SingletonSupplier<List<TaskDecorator>> decorators;

    public Contexts(Supplier<List<TaskDecorator>> applications) {
        decorators = SingletonSupplier.of(() -> {
            List<TaskDecorator> all = new ArrayList<>(applications.get());
            all.add(LoadContext::carry);
            all.add(Contexts::withLocale);
            if (Classpath.has("org.slf4j.MDC")) {
                all.add(new Logging());
            }
            if (Classpath.has("org.springframework.security.concurrent.DelegatingSecurityContextRunnable")) {
                all.add(new Security());
            }
            if (Classpath.has("io.micrometer.context.ContextSnapshotFactory")) {
                all.add(new Propagation());
            }
            return all;
        });
    }

    /** Captures this thread's context for a task, which then runs exactly once, even if a decorator fails. */
    public Runnable carry(Runnable task) {
        AtomicBoolean started = new AtomicBoolean();
        Runnable once = () -> {
            if (started.compareAndSet(false, true)) {
                task.run();
            }
        };
        Runnable carried = once;
        for (TaskDecorator decorator : decorators.obtain()) {
            try {
                carried = decorator.decorate(carried);
            } catch (RuntimeException e) {
                // It needs a context that this thread lacks, such as a request. The key is checked before a load
                // anyway.
            }
        }
        Runnable decorated = carried;
        return () -> {
            try {
                decorated.run();
            } finally {
                once.run();
            }
        };
    }

    /** A request's locale context asks the request each time, so it is read now, while there still is one. */
    private static Runnable withLocale(Runnable task) {
        LocaleContext context = LocaleContextHolder.getLocaleContext();
        if (context == null) {
            return task;
        }
        LocaleContext fixed = new SimpleTimeZoneAwareLocaleContext(
                context.getLocale(), context instanceof TimeZoneAwareLocaleContext zoned ? zoned.getTimeZone() : null);
        return () -> {
            LocaleContext previous = LocaleContextHolder.getLocaleContext();
            LocaleContextHolder.setLocaleContext(fixed);
            try {
                task.run();
            } finally {
                LocaleContextHolder.setLocaleContext(previous);
            }
        };
    }

    private static final class Logging implements TaskDecorator {
        @Override
        public Runnable decorate(Runnable task) {
            Map<String, String> context = MDC.getCopyOfContextMap();
            return () -> {
                if (context != null) {
                    MDC.setContextMap(context);
                }
                try {
                    task.run();
                } finally {
                    MDC.clear();
                }
            };
        }
    }

    private static final class Security implements TaskDecorator {
        @Override
        public Runnable decorate(Runnable task) {
            // A copy, since the caller may go on to put another user into its own.
            SecurityContext context = SecurityContextHolder.createEmptyContext();
            context.setAuthentication(SecurityContextHolder.getContext().getAuthentication());
            return new DelegatingSecurityContextRunnable(task, context);
        }
    }

    private static final class Propagation implements TaskDecorator {
        private final ContextSnapshotFactory snapshots =
                ContextSnapshotFactory.builder().build();

        @Override
        public Runnable decorate(Runnable task) {
            return snapshots.captureAll().wrap(task);
        }
    }
}
