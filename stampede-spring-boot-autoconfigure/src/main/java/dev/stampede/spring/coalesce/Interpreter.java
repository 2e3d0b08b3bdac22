package dev.stampede.spring.coalesce;

import java.lang.reflect.Method;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;

/** A copy of one of Spring's cache interceptors, which tells the thread's {@link CachedCall} what it does. */
interface Interpreter extends MethodInterceptor {

    /**
     * What a method's annotations do.
     *
     * @param reads the name under which its reads are coalesced and counted, or null if it reads no cache
     * @param writes the names that it evicts from or puts into
     * @param sync whether it leaves the coalescing of a future or a publisher to its cache
     */
    record Usage(@Nullable String reads, List<String> writes, boolean sync) {}

    /** Returns what a method does with caches. This needs no {@link #start}. */
    Usage usage(Method method, Class<?> targetClass);

    /** Completes the copy, once all singletons exist. */
    void start();
}
