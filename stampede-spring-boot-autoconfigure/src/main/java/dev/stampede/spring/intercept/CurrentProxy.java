package dev.stampede.spring.intercept;

import java.lang.reflect.Field;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopContext;
import org.springframework.util.ReflectionUtils;

/** Keeps {@link AopContext#currentProxy} working in a method that starts after its call, or on another thread. */
final class CurrentProxy {

    /** Spring has no public way to set the current proxy. */
    private static final ThreadLocal<@Nullable Object> EXPOSED = springsThreadLocal();

    private CurrentProxy() {}

    /** Returns a joinpoint that runs with the proxy that this thread exposes now, if there is one. */
    static MethodBody carry(MethodBody method) {
        Object proxy = EXPOSED.get();
        if (proxy == null) {
            return method;
        }
        return args -> {
            Object before = EXPOSED.get();
            EXPOSED.set(proxy);
            try {
                return method.proceed(args);
            } finally {
                EXPOSED.set(before);
            }
        };
    }

    @SuppressWarnings("unchecked") // The field is declared as a ThreadLocal<Object>.
    private static ThreadLocal<@Nullable Object> springsThreadLocal() {
        Field field = Objects.requireNonNull(ReflectionUtils.findField(AopContext.class, "currentProxy"));
        ReflectionUtils.makeAccessible(field);
        return (ThreadLocal<@Nullable Object>) Objects.requireNonNull(ReflectionUtils.getField(field, null));
    }
}
