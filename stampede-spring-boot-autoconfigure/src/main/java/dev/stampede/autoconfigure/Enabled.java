package dev.stampede.autoconfigure;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Reads a switch as the properties do. {@code @ConditionalOnProperty} would take "yes" or "on" for false. */
class Enabled implements Condition {

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
        return isOn(context, "stampede.enabled", true);
    }

    private static boolean isOn(ConditionContext context, String property, boolean byDefault) {
        return Binder.get(context.getEnvironment())
                .bind(property, Boolean.class)
                .orElseGet(() -> byDefault);
    }

    /** Whether Redis is enabled too. */
    static final class WithRedis extends Enabled {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return super.matches(context, metadata) && isOn(context, "stampede.redis.enabled", false);
        }
    }
}
