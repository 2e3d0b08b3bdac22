package dev.stampede.value.plan;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * A cache by class that pins no class loader. What it knows of an application's class dies with that class. What it
 * knows of the JDK's classes is held here, because they outlive this library.
 */
public final class PerClass<T> {
    private final Function<Class<?>, T> compute;
    private final Map<Class<?>, T> jdk = new ConcurrentHashMap<>();
    private final ClassValue<T> others = new ClassValue<>() {
        @Override
        protected T computeValue(Class<?> type) {
            return compute.apply(type);
        }
    };

    public PerClass(Function<Class<?>, T> compute) {
        this.compute = compute;
    }

    public T get(Class<?> type) {
        if (type.getClassLoader() != null) {
            return others.get(type);
        }
        T known = jdk.get(type);
        if (known != null) {
            return known;
        }
        T computed = compute.apply(type); // may ask for another class, so not in computeIfAbsent
        T raced = jdk.putIfAbsent(type, computed);
        return raced == null ? computed : raced;
    }
}
