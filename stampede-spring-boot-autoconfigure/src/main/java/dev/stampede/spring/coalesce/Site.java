package dev.stampede.spring.coalesce;

import dev.stampede.core.Gate;
import dev.stampede.spring.context.CallServices;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheOperationInvoker;

/**
 * The gates of one method, which its copy of Spring's interceptor tells what it does.
 *
 * @param reads null if the method only writes
 */
record Site(@Nullable Gate reads, List<Gate> writes, CallServices services) {

    /** Runs one call through the interceptor. */
    @Nullable
    Object run(CacheOperationInvoker method, Function<CacheOperationInvoker, @Nullable Object> interceptor) {
        return reads == null ? interceptor.apply(method) : new CachedCall(reads, services, method).run(interceptor);
    }

    /** Notes a put, which is a write unless it follows the call's own miss. */
    void put(Cache cache, Object key) {
        if (reads == null || !CachedCall.notePut(cache, key)) {
            outdate(cache, key);
        }
    }

    /** Notes an eviction. A null key stands for the whole cache. */
    void evicting(Cache cache, @Nullable Object key, boolean beforeInvocation) {
        if (reads != null && beforeInvocation) {
            CachedCall.noteEarlyEviction();
        }
        outdate(cache, key);
    }

    private void outdate(Cache cache, @Nullable Object key) {
        Gate.Key written = key == null ? null : new CacheEntry(cache, key).gateKey();
        if (key == null || written != null) {
            for (Gate gate : writes) {
                gate.outdate(written, CacheEntry.mayBeShared(cache), services.evictionTransaction(null));
            }
        }
    }
}
