package dev.stampede.metrics;

import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.observation.ObservationHandler.CompositeObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.ObservationRegistry.ObservationConfig;
import java.lang.reflect.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Where loads are observed. Without tracing, a registry's only handler is the one that makes timers, which {@link
 * StampedeMetrics#withoutObservationTimers} then denies. An observation would be a quarter of a miss, and for nothing.
 *
 * @param handlers the registry's own list, to which anybody may add; null if it cannot be read
 */
record Observations(ObservationRegistry registry, @Nullable List<?> handlers) {

    static final Observations NONE = new Observations(ObservationRegistry.NOOP, null);

    static Observations in(ObservationRegistry registry) {
        // Micrometer has no public way to list the handlers.
        Field field = ReflectionUtils.findField(ObservationConfig.class, "observationHandlers", List.class);
        return field == null || !field.trySetAccessible()
                ? new Observations(registry, null)
                : new Observations(registry, (List<?>) ReflectionUtils.getField(field, registry.observationConfig()));
    }

    /** Returns the registry for a load that starts now. */
    ObservationRegistry current() {
        return handlers != null && makeOnlyTimers(handlers) ? ObservationRegistry.NOOP : registry;
    }

    private static boolean makeOnlyTimers(List<?> handlers) {
        for (Object handler : handlers) {
            boolean timers = handler instanceof CompositeObservationHandler group
                    ? makeOnlyTimers(group.getHandlers())
                    : handler.getClass() == DefaultMeterObservationHandler.class;
            if (!timers) {
                return false;
            }
        }
        return true;
    }
}
