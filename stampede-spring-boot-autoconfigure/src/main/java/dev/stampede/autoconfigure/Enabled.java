package dev.stampede.autoconfigure;

import dev.stampede.spring.settings.Amounts;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Reads a switch as the properties do. {@code @ConditionalOnProperty} would take "yes" or "on" for false. */
final class Enabled implements Condition {

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
        return isOn(context.getEnvironment(), "stampede.enabled", true);
    }

    /** Returns whether Redis is enabled too. */
    static boolean withRedis(Environment environment) {
        return isOn(environment, "stampede.redis.enabled", false) && isOn(environment, "stampede.enabled", true);
    }

    /** Returns whether the application asks Stampede to serve Spring's cache annotations. */
    static boolean forSpringCache(Environment environment) {
        return isOn(environment, "stampede.spring-cache.enabled", false);
    }

    /** Returns whether the application asks Stampede to coalesce the misses of its own caches. */
    static boolean forCoalescing(Environment environment) {
        return isOn(environment, "stampede.spring-cache.coalesce", false);
    }

    /** Matches {@link #forSpringCache}. */
    static final class ForSpringCache implements Condition {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return forSpringCache(context.getEnvironment());
        }
    }

    private static boolean isOn(Environment environment, String property, boolean byDefault) {
        String text = Binder.get(environment).bind(property, String.class).orElse(null);
        return text == null ? byDefault : Amounts.flag(property, text);
    }
}
