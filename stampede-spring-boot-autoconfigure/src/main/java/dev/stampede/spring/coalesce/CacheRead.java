package dev.stampede.spring.coalesce;

import java.util.function.Function;
import org.aopalliance.intercept.MethodInterceptor;

/**
 * What the annotations of a method say about its reading of a cache.
 *
 * @param name the name under which its calls are coalesced and counted
 * @param sync whether it leaves the coalescing of a future or a publisher to its cache
 * @param advice makes a copy of Spring's interceptor that runs each call of the method as a {@link CachedCall}
 */
record CacheRead(String name, boolean sync, Function<CachedCall.Site, MethodInterceptor> advice) {}
