package dev.stampede.spring.coalesce;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheableOperation;

/**
 * A copy of Spring's interceptor for one method with {@code @Cacheable} or its relatives. Spring looks up the method's
 * operations and their metadata at each call. The copy does so once, which pays for what it adds to a hit.
 */
@SuppressWarnings("serial") // Like its superclass, it holds beans that cannot be serialised.
final class CacheableAdvice extends CacheInterceptor {

    private final Site site;
    private final IdentityHashMap<CacheOperation, CacheOperationMetadata> metadata = new IdentityHashMap<>();

    private CacheableAdvice(Site site, CacheInterceptor original, Method method, Class<?> type, BeanFactory beans) {
        this.site = site;
        List<CacheOperation> operations = operations(original, method, type);
        configure(original::getErrorHandler, original::getKeyGenerator, original::getCacheResolver, null);
        setCacheOperationSource((sameMethod, sameType) -> operations);
        setBeanFactory(beans);
        afterSingletonsInstantiated();
        operations.forEach(each -> metadata.put(each, super.getCacheOperationMetadata(each, method, type)));
    }

    static Usage usage(CacheInterceptor original, Method method, Class<?> type, BeanFactory beans) {
        String reads = null;
        List<String> writes = new ArrayList<>();
        boolean sync = false;
        for (CacheOperation operation : operations(original, method, type)) {
            if (!(operation instanceof CacheableOperation read)) {
                writes.addAll(names(operation));
            } else if (reads == null) {
                reads = names(operation).get(0);
                sync = read.isSync();
            }
        }
        return new Usage(reads, writes, sync, site -> new CacheableAdvice(site, original, method, type, beans));
    }

    private static List<CacheOperation> operations(CacheInterceptor original, Method method, Class<?> type) {
        Collection<CacheOperation> operations =
                Objects.requireNonNull(original.getCacheOperationSource()).getCacheOperations(method, type);
        return operations == null ? List.of() : List.copyOf(operations);
    }

    /** The names that a resolver makes up could be countless, so an operation without any goes by its resolver. */
    private static List<String> names(CacheOperation operation) {
        String resolver = operation.getCacheResolver().isEmpty() ? "cacheResolver" : operation.getCacheResolver();
        return operation.getCacheNames().isEmpty() ? List.of(resolver) : List.copyOf(operation.getCacheNames());
    }

    @Override
    protected CacheOperationMetadata getCacheOperationMetadata(CacheOperation operation, Method method, Class<?> type) {
        return Objects.requireNonNull(metadata.get(operation));
    }

    @Override
    protected @Nullable Object execute(
            CacheOperationInvoker body, Object target, Method method, @Nullable Object[] args) {
        return site.run(body, call -> super.execute(call, target, method, args));
    }

    @Override
    protected Cache.@Nullable ValueWrapper doGet(Cache cache, Object key) {
        Cache.ValueWrapper found = super.doGet(cache, key);
        if (found == null) {
            CachedCall.missed(cache, key);
        }
        return found;
    }

    /** Reads under {@code sync = true}. The call waits before it enters the cache, which may hold a lock for its loader. */
    @Override
    @SuppressWarnings("unchecked") // Spring's interface leaves the types of the values to its callers.
    protected <T> @Nullable T doGet(Cache cache, Object key, Callable<T> loader) {
        Cache.ValueWrapper found = CachedCall.lookBeforeSync(cache, key);
        return found == null ? super.doGet(cache, key, loader) : (T) found.get();
    }

    /** Spring's own method would not tell whether the error handler has swallowed a failure. */
    @Override
    protected void doPut(Cache cache, Object key, @Nullable Object value) {
        try {
            cache.put(key, value);
        } catch (RuntimeException e) {
            getErrorHandler().handleCachePutError(e, cache, key, value);
            return;
        }
        site.put(cache, key);
    }

    @Override
    protected void doEvict(Cache cache, Object key, boolean beforeInvocation) {
        site.evicting(cache, key, beforeInvocation);
        super.doEvict(cache, key, beforeInvocation);
    }

    @Override
    protected void doClear(Cache cache, boolean beforeInvocation) {
        site.evicting(cache, null, beforeInvocation);
        super.doClear(cache, beforeInvocation);
    }
}
