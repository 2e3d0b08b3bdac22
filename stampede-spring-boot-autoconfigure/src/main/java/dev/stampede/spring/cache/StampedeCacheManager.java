package dev.stampede.spring.cache;

import dev.stampede.core.NamedCache;
import dev.stampede.core.Region;
import dev.stampede.spring.expression.KeyType;
import dev.stampede.spring.operation.EvictionTarget;
import dev.stampede.spring.operation.NameRegistry;
import dev.stampede.spring.operation.ReadOperation;
import dev.stampede.spring.settings.Declared;
import dev.stampede.spring.settings.SetupException;
import dev.stampede.value.codec.AnyType;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.core.ResolvableType;

/** Spring's caches by name. Each is one region of Stampede's name, made when it is first asked for. */
public final class StampedeCacheManager implements CacheManager {

    /** The name of its bean, which is the one that Spring Boot gives its own manager. */
    public static final String BEAN_NAME = "cacheManager";

    private static final Log LOG = LogFactory.getLog(StampedeCacheManager.class);

    private final NameRegistry names;
    private final ClassLoader classLoader;
    private final Map<String, StampedeCache> caches = new ConcurrentHashMap<>();
    private final Map<String, Set<Type>> returnTypes = new ConcurrentHashMap<>();
    private final List<Consumer<NamedCache>> watchers = new CopyOnWriteArrayList<>();

    /** That of the parent context, if it serves Spring's annotations, in which case it has all the caches. */
    private final @Nullable StampedeCacheManager parent;

    StampedeCacheManager(NameRegistry names, ClassLoader classLoader, @Nullable StampedeCacheManager parent) {
        this.names = names;
        this.classLoader = classLoader;
        this.parent = parent;
    }

    @Override
    public Cache getCache(String name) {
        return cache(name);
    }

    @Override
    public Collection<String> getCacheNames() {
        return parent == null ? Set.copyOf(caches.keySet()) : parent.getCacheNames();
    }

    /** Shows a watcher the name of every cache, now and as it is made. It may see one twice. */
    public void watch(Consumer<NamedCache> watcher) {
        watchers.add(watcher);
        caches.keySet().forEach(name -> watcher.accept(names.cache(name)));
    }

    /** Returns a cache that an annotation stores in, and fails if it has no lifetime. */
    StampedeCache declared(String name) {
        if (!hasLifetime(name) && names.settings.isEnabled(name)) {
            throw new SetupException("The cache '" + name + "' has no lifetime.", lifetimeFix(name));
        }
        return cache(name);
    }

    /** Returns the types that the methods of a name return, to which more can be added. */
    Set<Type> returnTypes(String name) {
        return parent == null
                ? returnTypes.computeIfAbsent(name, first -> ConcurrentHashMap.newKeySet())
                : parent.returnTypes(name);
    }

    /** Returns a name that an annotation evicts. One that only coalesced methods read needs no cache. */
    EvictionTarget evicted(String name) {
        EvictionTarget known = names.find(name);
        return known != null ? known : cache(name).name;
    }

    /** Returns a name if anything reads it beside Spring's cache of that name, and otherwise null. */
    @Nullable
    EvictionTarget coalesced(String name) {
        EvictionTarget known = names.find(name);
        StampedeCache cache = existing(name);
        return known != null && known.hasReaderBeside(cache == null ? null : cache.region()) ? known : null;
    }

    @Nullable
    StampedeCache existing(String name) {
        return parent == null ? caches.get(name) : parent.existing(name);
    }

    boolean hasLifetime(String name) {
        return names.settings.hasTtl(name) || names.settings.springCache().ttl() != null;
    }

    static String lifetimeFix(String name) {
        return "Set stampede.defaults.ttl, or stampede.caches." + name + ".ttl, to a duration such as 10m.";
    }

    private StampedeCache cache(String name) {
        if (parent != null) {
            return parent.cache(name);
        }
        StampedeCache cache = caches.get(name);
        return cache != null ? cache : caches.computeIfAbsent(name, this::create);
    }

    private StampedeCache create(String name) {
        if (!hasLifetime(name)) {
            LOG.warn("The cache '" + name + "' has no lifetime, so it stores nothing. " + lifetimeFix(name));
        }
        Duration fallback = names.settings.hasTtl(name)
                ? null
                : names.settings.springCache().ttl();
        Map<String, String> times = fallback == null ? Map.of() : Map.of("ttl", fallback.toString());
        Type type = new AnyType(returnTypes(name));
        ReadOperation operation = names.add(
                name,
                new Region.Owner("spring-cache", "Cache '" + name + "'", type, classLoader, false),
                Declared.of(times, List.of(Exception.class)),
                StampedeCache.BY_ARGUMENT,
                KeyType.ofType(ResolvableType.forClass(Object.class)));
        names.open(name).evictAlso(SpringKey::spellings);
        watchers.forEach(watcher -> watcher.accept(names.cache(name)));
        return new StampedeCache(name, names.open(name), operation, names.services);
    }
}
