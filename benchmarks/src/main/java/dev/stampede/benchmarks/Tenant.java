package dev.stampede.benchmarks;

import dev.stampede.KeyScope;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.stereotype.Component;

/** Puts the thread's tenant into a key, in each library's way. */
@Component("tenant")
public final class Tenant implements KeyScope, KeyGenerator {

    private static final ThreadLocal<String> NAME = ThreadLocal.withInitial(() -> "acme");

    public static String name() {
        return NAME.get();
    }

    @Override
    public Object current() {
        return name();
    }

    @Override
    public Object generate(Object target, Method method, @Nullable Object... arguments) {
        return new SimpleKey(name(), arguments[0]);
    }
}
