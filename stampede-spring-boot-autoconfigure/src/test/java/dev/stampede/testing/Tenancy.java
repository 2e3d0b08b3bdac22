package dev.stampede.testing;

import dev.stampede.KeyScope;
import java.util.function.Supplier;
import org.springframework.core.task.TaskDecorator;

/** The tenant of the current thread, and the two beans of the manual's recipe for tenants. */
public final class Tenancy {

    public static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    /** Gives each tenant entries of its own. */
    public static class Scope implements KeyScope {

        @Override
        public Object current() {
            return TENANT.get();
        }
    }

    /** Carries the tenant to the thread that runs a task. */
    public static class Carrier implements TaskDecorator {

        @Override
        public Runnable decorate(Runnable task) {
            String tenant = TENANT.get();
            return () -> in(tenant, () -> {
                task.run();
                return null;
            });
        }
    }

    private Tenancy() {}

    public static <T> T in(String tenant, Supplier<T> call) {
        String previous = TENANT.get();
        TENANT.set(tenant);
        try {
            return call.get();
        } finally {
            TENANT.set(previous);
        }
    }
}
