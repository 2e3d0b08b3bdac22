package dev.stampede.autoconfigure;

import dev.stampede.core.Engine;
import dev.stampede.metrics.SpringCacheMeters;
import dev.stampede.metrics.StampedeMetrics;
import dev.stampede.spring.proxy.AdviceRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Gives Stampede's meters and observations to the registries that the application has. */
@AutoConfiguration(after = StampedeAutoConfiguration.class)
@ConditionalOnClass(MeterRegistry.class)
@ConditionalOnBean(Engine.class)
public final class StampedeMetricsAutoConfiguration {

    StampedeMetricsAutoConfiguration() {}

    @Bean
    static MeterFilter stampedeMeterFilter() {
        return StampedeMetrics.withoutObservationTimers();
    }

    @Bean
    StampedeMetrics stampedeMetrics(Engine engine) {
        return new StampedeMetrics(engine);
    }

    /**
     * Fetches the registries last, because the engine's Redis client may need them first. Boot binds the metrics too, but
     * only with Actuator, and under lazy initialisation only at the first scrape, which would miss the loads until then.
     */
    @Bean
    SmartInitializingSingleton stampedeMetricsRegistrar(
            StampedeMetrics metrics,
            ObjectProvider<AdviceRegistry> advice,
            ObjectProvider<MeterRegistry> meters,
            ObjectProvider<ObservationRegistry> observations) {
        return () -> {
            meters.ifUnique(metrics::bindTo);
            advice.ifAvailable(
                    own -> meters.ifUnique(registry -> SpringCacheMeters.bind(own.springCaching.manager(), registry)));
            observations.ifUnique(metrics::observeIn);
        };
    }
}
