package dev.stampede.value.plan;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The singleton beans of one class, in any application context of this JVM. A result that holds a bean means that very
 * object, so it is never copied. They are held weakly, so that a closed context is not kept alive.
 */
public final class SingletonBeans {

    static final PerClass<SingletonBeans> BY_CLASS = new PerClass<>(type -> new SingletonBeans());

    private volatile List<WeakReference<Object>> beans = List.of();

    private SingletonBeans() {}

    @SuppressWarnings("ReferenceEquality") // The JDK gives every caller the same empty collections.
    public static void register(Object bean) {
        if (bean != List.of() && bean != Set.of() && bean != Map.of()) {
            BY_CLASS.get(bean.getClass()).add(bean);
        }
    }

    boolean contains(Object value) {
        List<WeakReference<Object>> known = beans;
        for (int i = 0; i < known.size(); i++) {
            if (known.get(i).refersTo(value)) {
                return true;
            }
        }
        return false;
    }

    private synchronized void add(Object bean) {
        if (!contains(bean)) {
            Stream<WeakReference<Object>> alive = beans.stream().filter(known -> !known.refersTo(null));
            beans = Stream.concat(alive, Stream.of(new WeakReference<>(bean))).toList();
        }
    }
}
