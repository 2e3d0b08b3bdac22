package dev.stampede.autoconfigure;

import dev.stampede.aop.Amounts;
import java.util.Objects;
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
        String text = Binder.get(context.getEnvironment())
                .bind(property, String.class)
                .orElse(null);
        return Objects.requireNonNullElse(Amounts.flag(property, text), byDefault);
    }

    /** Whether Redis is enabled too. */
    static final class WithRedis extends Enabled {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return isOn(context, "stampede.redis.enabled", false) && super.matches(context, metadata);
        }
    }
}
