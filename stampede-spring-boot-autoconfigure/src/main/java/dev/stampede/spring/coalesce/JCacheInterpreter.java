package dev.stampede.spring.coalesce;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import javax.cache.annotation.CacheResult;
import org.aopalliance.aop.Advice;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.jcache.interceptor.DefaultJCacheOperationSource;
import org.springframework.cache.jcache.interceptor.JCacheInterceptor;
import org.springframework.cache.jcache.interceptor.JCacheOperation;

/** Runs {@code @CacheResult} and its relatives. Spring has no hooks for their reads, so the caches report them. */
@SuppressWarnings("serial") // Like its superclass, it holds beans that cannot be serialised.
final class JCacheInterpreter extends JCacheInterceptor implements Interpreter {

    private JCacheInterpreter(JCacheInterceptor original, DefaultJCacheOperationSource source, BeanFactory beans) {
        super(original::getErrorHandler);
        CacheResolver reporting =
                context -> Objects.requireNonNull(source.getCacheResolver()).resolveCaches(context).stream()
                        .map(Reporting::new)
                        .toList();
        DefaultJCacheOperationSource copy = new DefaultJCacheOperationSource(
                source::getCacheManager, () -> reporting, source::getExceptionCacheResolver, source::getKeyGenerator);
        copy.setBeanFactory(beans);
        setCacheOperationSource(copy);
    }

    /** Returns null if the application has replaced a part of Spring's, which a copy would lack. */
    static @Nullable Interpreter copyOf(Advice advice, BeanFactory beans) {
        return advice instanceof JCacheInterceptor original
                        && original.getCacheOperationSource() instanceof DefaultJCacheOperationSource source
                        && source.getClass() == DefaultJCacheOperationSource.class
                ? new JCacheInterpreter(original, source, beans)
                : null;
    }

    @Override
    public Usage usage(Method method, Class<?> targetClass) {
        JCacheOperation<?> operation = getCacheOperationSource().getCacheOperation(method, targetClass);
        if (operation == null) {
            return new Usage(null, List.of(), false);
        }
        return operation.getCacheAnnotation() instanceof CacheResult read && !read.skipGet()
                ? new Usage(operation.getCacheName(), List.of(), false)
                : new Usage(null, List.of(operation.getCacheName()), false);
    }

    @Override
    public void start() {
        ((DefaultJCacheOperationSource) getCacheOperationSource()).afterSingletonsInstantiated();
        afterPropertiesSet();
    }

    @Override
    protected @Nullable Object invokeOperation(CacheOperationInvoker method) {
        return CachedCall.invoke(method);
    }

    /** The application's cache, as only this interceptor sees it. */
    private record Reporting(Cache cache) implements Cache {

        @Override
        public String getName() {
            return cache.getName();
        }

        @Override
        public Object getNativeCache() {
            return cache.getNativeCache();
        }

        @Override
        public @Nullable ValueWrapper get(Object key) {
            ValueWrapper found = cache.get(key);
            if (found == null) {
                CachedCall.current().missed(cache, key);
            }
            return found;
        }

        @Override
        public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
            return cache.get(key, type);
        }

        @Override
        public <T> @Nullable T get(Object key, Callable<T> loader) {
            return cache.get(key, loader);
        }

        @Override
        public void put(Object key, @Nullable Object value) {
            cache.put(key, value);
            CachedCall.wrote(cache, key, true);
        }

        @Override
        public void evict(Object key) {
            CachedCall.wrote(cache, key, false);
            cache.evict(key);
        }

        @Override
        public boolean evictIfPresent(Object key) {
            CachedCall.wrote(cache, key, false);
            return cache.evictIfPresent(key);
        }

        @Override
        public void clear() {
            CachedCall.wrote(cache, null, false);
            cache.clear();
        }

        @Override
        public boolean invalidate() {
            CachedCall.wrote(cache, null, false);
            return cache.invalidate();
        }
    }
}
