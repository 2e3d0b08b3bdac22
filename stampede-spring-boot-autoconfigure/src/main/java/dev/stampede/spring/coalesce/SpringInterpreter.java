package dev.stampede.spring.coalesce;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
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

/** Runs {@code @Cacheable} and its relatives. */
@SuppressWarnings("serial") // Like its superclass, it holds beans that cannot be serialised.
final class SpringInterpreter extends CacheInterceptor implements Interpreter {

    SpringInterpreter(CacheInterceptor original, BeanFactory beans) {
        configure(original::getErrorHandler, original::getKeyGenerator, original::getCacheResolver, null);
        setCacheOperationSource(original.getCacheOperationSource());
        setBeanFactory(beans);
    }

    @Override
    public Usage usage(Method method, Class<?> targetClass) {
        Collection<CacheOperation> operations =
                Objects.requireNonNull(getCacheOperationSource()).getCacheOperations(method, targetClass);
        String reads = null;
        List<String> writes = new ArrayList<>();
        boolean sync = false;
        for (CacheOperation operation : operations == null ? List.<CacheOperation>of() : operations) {
            if (!(operation instanceof CacheableOperation read)) {
                writes.addAll(names(operation));
            } else if (reads == null) {
                reads = names(operation).get(0);
                sync = read.isSync();
            }
        }
        return new Usage(reads, writes, sync);
    }

    /** The names that a resolver makes up could be countless, so an operation without any goes by its resolver. */
    private static List<String> names(CacheOperation operation) {
        String resolver = operation.getCacheResolver().isEmpty() ? "cacheResolver" : operation.getCacheResolver();
        return operation.getCacheNames().isEmpty() ? List.of(resolver) : List.copyOf(operation.getCacheNames());
    }

    @Override
    public void start() {
        afterSingletonsInstantiated();
    }

    @Override
    protected Cache.@Nullable ValueWrapper doGet(Cache cache, Object key) {
        Cache.ValueWrapper found = super.doGet(cache, key);
        if (found == null) {
            CachedCall.current().missed(cache, key);
        }
        return found;
    }

    @Override
    protected <T> @Nullable T doGet(Cache cache, Object key, Callable<T> loader) {
        return CachedCall.current().getOrLoad(cache, key, loader, counted -> super.doGet(cache, key, counted));
    }

    @Override
    protected @Nullable Object invokeOperation(CacheOperationInvoker method) {
        return CachedCall.invoke(method);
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
        CachedCall.wrote(cache, key, true);
    }

    @Override
    protected void doEvict(Cache cache, Object key, boolean immediate) {
        CachedCall.wrote(cache, key, false);
        super.doEvict(cache, key, immediate);
    }

    @Override
    protected void doClear(Cache cache, boolean immediate) {
        CachedCall.wrote(cache, null, false);
        super.doClear(cache, immediate);
    }
}
