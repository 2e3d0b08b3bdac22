package dev.stampede.manual;

import dev.stampede.KeyScope;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.TaskDecorator;

@Configuration
public class Tenants {

    /** A servlet filter sets this for each request, and removes it afterwards. */
    public static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

    @Bean
    KeyScope tenantScope() {
        return CURRENT::get;
    }

    @Bean
    TaskDecorator carryTenant() {
        return task -> {
            String tenant = CURRENT.get();
            return () -> {
                String previous = CURRENT.get();
                CURRENT.set(tenant);
                try {
                    task.run();
                } finally {
                    CURRENT.set(previous);
                }
            };
        };
    }
}
