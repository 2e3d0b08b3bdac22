package dev.stampede.spring.coalesce;

import java.util.List;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;

/**
 * What the annotations of a method do with caches.
 *
 * @param reads the name under which its reads are coalesced and counted, or null if it reads no cache
 * @param writes the names that it evicts from or puts into
 * @param sync whether it leaves the coalescing of a future or a publisher to its cache
 * @param advice makes the method's own copy of Spring's interceptor
 */
record Usage(@Nullable String reads, List<String> writes, boolean sync, Function<Site, MethodInterceptor> advice) {}
