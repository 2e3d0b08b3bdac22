package dev.stampede.autoconfigure;

import dev.stampede.core.Engine;
import dev.stampede.metrics.KnownParameters;
import dev.stampede.metrics.StampedeEndpoint;
import dev.stampede.spring.operation.Operator;
import dev.stampede.spring.proxy.AdviceRegistry;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Adds the {@code stampede} endpoint, where Actuator is present and exposes it. */
@AutoConfiguration(after = StampedeAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnBean(Engine.class)
public final class StampedeEndpointAutoConfiguration {

    StampedeEndpointAutoConfiguration() {}

    @Bean
    @ConditionalOnAvailableEndpoint
    StampedeEndpoint stampedeEndpoint(Engine engine, AdviceRegistry registry) {
        return new StampedeEndpoint(engine, new Operator(registry.names));
    }

    @Bean
    static KnownParameters stampedeKnownParameters() {
        return new KnownParameters();
    }
}
