package dev.stampede.spring.coalesce;

import java.lang.reflect.Method;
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

/** A copy of Spring's interceptor for one method with {@code @CacheResult}. It has no hooks, so its caches report. */
@SuppressWarnings("serial") // Like its superclass, it holds beans that cannot be serialised.
final class CacheResultAdvice extends JCacheInterceptor {

    private final CachedCall.Site site;

    private CacheResultAdvice(CachedCall.Site site, JCacheInterceptor original, BeanFactory beans) {
        super(original::getErrorHandler);
        this.site = site;
        DefaultJCacheOperationSource source = (DefaultJCacheOperationSource) original.getCacheOperationSource();
        CacheResolver reporting =
                context -> Objects.requireNonNull(source.getCacheResolver()).resolveCaches(context).stream()
                        .map(Reporting::new)
                        .toList();
        DefaultJCacheOperationSource copy = new DefaultJCacheOperationSource(
                source::getCacheManager, () -> reporting, source::getExceptionCacheResolver, source::getKeyGenerator);
        copy.setBeanFactory(beans);
        copy.afterSingletonsInstantiated();
        setCacheOperationSource(copy);
        afterPropertiesSet();
    }

    /** Returns false if the application has replaced a part of Spring's, which a copy would lack. */
    static boolean canCopy(Advice springs) {
        return ((JCacheInterceptor) springs).getCacheOperationSource().getClass() == DefaultJCacheOperationSource.class;
    }

    /** Returns null if the method reads no cache. */
    static @Nullable CacheRead read(Advice springs, Method method, Class<?> type, BeanFactory beans) {
        JCacheInterceptor original = (JCacheInterceptor) springs;
        JCacheOperation<?> operation = original.getCacheOperationSource().getCacheOperation(method, type);
        return operation != null && operation.getCacheAnnotation() instanceof CacheResult read && !read.skipGet()
                ? new CacheRead(operation.getCacheName(), false, site -> new CacheResultAdvice(site, original, beans))
                : null;
    }

    @Override
    protected @Nullable Object execute(
            CacheOperationInvoker body, Object target, Method method, @Nullable Object[] args) {
        return new CachedCall(site, body).run(call -> super.execute(call, target, method, args));
    }

    /** The application's cache, as only this interceptor and the error handler see it. */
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
                CachedCall.missed(cache, key);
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
            CachedCall.stored(cache, key);
        }

        @Override
        public void evict(Object key) {
            cache.evict(key);
        }

        @Override
        public boolean evictIfPresent(Object key) {
            return cache.evictIfPresent(key);
        }

        @Override
        public void clear() {
            cache.clear();
        }

        @Override
        public boolean invalidate() {
            return cache.invalidate();
        }
    }
}
