package dev.stampede.spring.coalesce;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import javax.cache.annotation.CacheResult;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.jcache.interceptor.DefaultJCacheOperationSource;
import org.springframework.cache.jcache.interceptor.JCacheInterceptor;
import org.springframework.cache.jcache.interceptor.JCacheOperation;

/** A copy of Spring's interceptor for one method with JCache's annotations. It has no hooks, so its caches report. */
@SuppressWarnings("serial") // Like its superclass, it holds beans that cannot be serialised.
final class CacheResultAdvice extends JCacheInterceptor {

    private final Site site;

    private CacheResultAdvice(Site site, JCacheInterceptor original, BeanFactory beans) {
        super(original::getErrorHandler);
        this.site = site;
        DefaultJCacheOperationSource source = (DefaultJCacheOperationSource) original.getCacheOperationSource();
        CacheResolver reporting =
                context -> Objects.requireNonNull(source.getCacheResolver()).resolveCaches(context).stream()
                        .map(cache -> new Reporting(cache, site))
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

    static Usage usage(Advice springs, Method method, Class<?> type, BeanFactory beans) {
        JCacheInterceptor original = (JCacheInterceptor) springs;
        JCacheOperation<?> operation = original.getCacheOperationSource().getCacheOperation(method, type);
        Function<Site, MethodInterceptor> advice = site -> new CacheResultAdvice(site, original, beans);
        if (operation == null) {
            return new Usage(null, List.of(), false, advice);
        }
        return operation.getCacheAnnotation() instanceof CacheResult read && !read.skipGet()
                ? new Usage(operation.getCacheName(), List.of(), false, advice)
                : new Usage(null, List.of(operation.getCacheName()), false, advice);
    }

    @Override
    protected @Nullable Object execute(
            CacheOperationInvoker body, Object target, Method method, @Nullable Object[] args) {
        return site.run(body, call -> super.execute(call, target, method, args));
    }

    /** The application's cache, as only this interceptor and the error handler see it. */
    private record Reporting(Cache cache, Site site) implements Cache {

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
            if (found == null && site.reads() != null) {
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
            site.put(cache, key);
        }

        @Override
        public void evict(Object key) {
            site.evicting(cache, key, false);
            cache.evict(key);
        }

        @Override
        public boolean evictIfPresent(Object key) {
            site.evicting(cache, key, false);
            return cache.evictIfPresent(key);
        }

        @Override
        public void clear() {
            site.evicting(cache, null, false);
            cache.clear();
        }

        @Override
        public boolean invalidate() {
            site.evicting(cache, null, false);
            return cache.invalidate();
        }
    }
}
