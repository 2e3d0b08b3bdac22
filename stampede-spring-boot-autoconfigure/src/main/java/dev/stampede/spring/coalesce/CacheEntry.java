package dev.stampede.spring.coalesce;

import dev.stampede.core.Gate;
import dev.stampede.spring.settings.Classpath;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.support.NoOpCache;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** A key in one of the application's caches, with the little that Stampede has to know about kinds of caches. */
record CacheEntry(Cache cache, Object key) {

    private static final @Nullable Class<?> JCACHE = optional("javax.cache.Cache");
    private static final @Nullable Class<?> TRANSACTION_AWARE =
            optional("org.springframework.cache.transaction.TransactionAwareCacheDecorator");
    private static final long LONGEST_NAP_MILLIS = 128;

    /** Returns whether a store plainly keeps its entries in this JVM. */
    private static boolean isLocal(Object store) {
        return store instanceof ConcurrentHashMap
                || store instanceof com.github.benmanes.caffeine.cache.Cache
                || store instanceof NoOpCache;
    }

    /** Returns whether other instances may see what this one stores in a cache. */
    static boolean mayBeShared(Cache cache) {
        return !isLocal(store(cache));
    }

    /** Returns whether a cache is known to load a key once by itself, under {@code sync = true}. */
    static boolean synchronizes(Cache cache) {
        Object store = store(cache);
        return isLocal(store) || (JCACHE != null && JCACHE.isInstance(store));
    }

    /** Returns whether a put in a transaction waits for its commit. */
    boolean putsAtCommit() {
        return TRANSACTION_AWARE != null && TRANSACTION_AWARE.isInstance(cache);
    }

    /**
     * Returns the key as a gate knows it, or null if nothing can be gained by waiting. A local cache goes by
     * {@code equals}. Other instances can only be told a key's text, which is also what Spring's Redis cache uses.
     */
    Gate.@Nullable Key gateKey() {
        Object store = store(cache);
        try {
            if (store instanceof NoOpCache) {
                return null;
            } else if (isLocal(store)) {
                return new Gate.Key(System.identityHashCode(store) + "\n" + key.hashCode(), key);
            }
            return new Gate.Key(cache.getName() + "\n" + ObjectUtils.nullSafeToString(key), null);
        } catch (RuntimeException | StackOverflowError e) {
            return null; // The key's own methods have failed, which the cache may not even call.
        }
    }

    /** Waits a quarter of a second at most until a put can be read. Spring's Redis writer puts in the background. */
    void awaitPut() {
        if (!store(cache).getClass().getName().startsWith("org.springframework.data.redis.")) {
            return;
        }
        try {
            for (long nap = 1; cache.get(key) == null && nap <= LONGEST_NAP_MILLIS; nap *= 2) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(nap));
            }
        } catch (RuntimeException e) {
            // The waiters meet this failure themselves, through the application's error handler.
        }
    }

    /** Returns what holds a cache's entries, which decorators pass on. Some caches refuse to tell. */
    private static Object store(Cache cache) {
        try {
            Object store = cache.getNativeCache();
            return store == null ? cache : store;
        } catch (RuntimeException e) {
            return cache;
        }
    }

    private static @Nullable Class<?> optional(String name) {
        return Classpath.has(name) ? ClassUtils.resolveClassName(name, CacheEntry.class.getClassLoader()) : null;
    }
}
