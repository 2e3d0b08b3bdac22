package dev.stampede.spring.cache;

import dev.stampede.spring.operation.Annotated;
import dev.stampede.spring.settings.SetupException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * The caching that an application has set up for itself. As its {@code CacheManager}, Stampede would drop the tenants,
 * prefixes and lifetimes in that set-up, so start-up stops at anything that would go unused.
 */
public final class ExistingSetUp {

    /** The first advice for each such mistake. */
    public static final String COALESCE = "To keep it, set stampede.spring-cache.coalesce=true in place of"
            + " stampede.spring-cache.enabled: herds then load once into the caches that the application has.";

    private static final Log LOG = LogFactory.getLog(ExistingSetUp.class);
    private static final String REPLACES = "stampede.spring-cache.enabled makes Stampede the CacheManager, ";

    /** The properties and the types of beans from which Spring Boot builds its own manager. */
    private static final List<String> PROPERTIES = List.of(
            "spring.cache.redis.key-prefix",
            "spring.cache.caffeine.spec",
            "spring.cache.jcache.config",
            "spring.cache.jcache.provider",
            "spring.cache.couchbase.expiration",
            "spring.cache.infinispan.config");

    private static final List<String> TYPES = Stream.concat(
                    Stream.of(
                            "org.springframework.cache.Cache",
                            "org.springframework.data.redis.cache.RedisCacheConfiguration",
                            "com.github.benmanes.caffeine.cache.Caffeine",
                            "com.github.benmanes.caffeine.cache.CaffeineSpec",
                            "com.github.benmanes.caffeine.cache.CacheLoader",
                            "javax.cache.configuration.Configuration"),
                    Stream.of("CacheManager", "RedisCacheManagerBuilder", "JCacheManager", "Cache2kBuilder")
                            .flatMap(subject -> Stream.of("autoconfigure.cache.", "cache.autoconfigure.")
                                    .map(module -> "org.springframework.boot." + module + subject + "Customizer")))
            .toList();

    private static final Set<String> SHARED_TYPES = Set.of("redis", "hazelcast", "couchbase", "infinispan");

    private final ConfigurableListableBeanFactory beans;
    private final SingletonSupplier<Boolean> hasDefaultResolver = SingletonSupplier.of(this::findDefaultResolver);

    /** The bean names of the managers that operations name. */
    private final Set<String> namedManagers = ConcurrentHashMap.newKeySet();

    private volatile boolean hasNamedResolver;

    ExistingSetUp(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Notes which managers an operation may use. */
    void note(CacheOperation operation) {
        namedManagers.add(operation.getCacheManager());
        if (!operation.getCacheResolver().isEmpty()) {
            hasNamedResolver = true;
        }
    }

    /** Returns whether a {@link CachingConfigurer} gives a resolver to the operations that name none. */
    boolean hasDefaultResolver() {
        return hasDefaultResolver.obtain();
    }

    /** Fails if the application has a manager that would take the place of Stampede's. It fetches no bean. */
    void refuseRivals() {
        ownManagers()
                .filter(name -> name.equals(StampedeCacheManager.BEAN_NAME)
                        || definition(name).isPrimary())
                .forEach(ExistingSetUp::refuseManager);
    }

    /** Fails at the end of start-up if any of the set-up would go unused. */
    void check(boolean hasRedis) {
        List<String> candidates = ownManagers()
                .filter(name -> definition(name).isAutowireCandidate()
                        && definition(name).isDefaultCandidate())
                .toList();
        for (String name : hasNamedResolver || hasDefaultResolver() ? List.<String>of() : candidates) {
            if (!namedManagers.contains(name) && isFromLibrary(name)) {
                LOG.warn(REPLACES + "so Spring's annotations do not use a library's '" + name + "'. " + COALESCE);
            } else if (!namedManagers.contains(name)) {
                refuseManager(name);
            }
        }
        beans.getBeanProvider(CachingConfigurer.class).forEach(this::checkConfigurer);
        // Beside any other candidate, Spring Boot would not have built a manager.
        if (candidates.isEmpty()) {
            checkBootsManager(Binder.get(beans.getBean(Environment.class)), hasRedis);
        }
    }

    private void checkConfigurer(CachingConfigurer configurer) {
        CacheManager configured = hasDefaultResolver() ? null : configurer.cacheManager();
        if (configured != null && !(configured instanceof StampedeCacheManager)) {
            throw new SetupException(
                    REPLACES + "but " + ClassUtils.getUserClass(configurer).getSimpleName()
                            + " gives Spring's annotations another CacheManager.",
                    COALESCE + " Or name its bean in the cacheManager attribute of the annotations that need it.");
        }
    }

    private void checkBootsManager(Binder properties, boolean hasRedis) {
        List<String> ignored = Stream.concat(
                        PROPERTIES.stream()
                                .filter(name ->
                                        properties.bind(name, String.class).isBound()),
                        TYPES.stream()
                                .flatMap(this::beansOf)
                                .filter(name -> beans.getDependentBeans(name).length == 0)
                                .filter(name -> !(beans.getSingleton(name) instanceof StampedeCache))
                                .map(name -> "the bean '" + name + "'"))
                .toList();
        if (!ignored.isEmpty()) {
            throw new SetupException(
                    REPLACES + "which would ignore " + String.join(" and ", ignored) + ".",
                    COALESCE + " Or remove it, and set lifetimes under stampede.caches, a prefix as"
                            + " stampede.redis.namespace, and tenants in a KeyScope bean.");
        }
        boolean hasConnection = beansOf("org.springframework.data.redis.connection.RedisConnectionFactory")
                .findAny()
                .isPresent();
        String type = properties.bind("spring.cache.type", String.class).orElse(hasConnection ? "redis" : "");
        if (!hasRedis && SHARED_TYPES.contains(type.toLowerCase(Locale.ROOT))) {
            throw new SetupException(
                    REPLACES + "in place of a " + type + " cache that instances share. Without stampede.redis.enabled,"
                            + " each would have its own, and miss the evictions of the others.",
                    COALESCE + " Or set stampede.redis.enabled=true; or, for a cache in each JVM,"
                            + " spring.cache.type=simple.");
        }
    }

    private static void refuseManager(String name) {
        throw new SetupException(
                REPLACES + "but the application declares its own, '" + name + "'.",
                COALESCE + " Or keep it for the annotations that name it in their cacheManager attribute, without"
                        + " @Primary and under another bean name than cacheManager (for code alone, with"
                        + " @Bean(defaultCandidate = false)). Remove it only if it holds nothing but lifetimes, and"
                        + " set those under stampede.caches.");
    }

    /** A configurer is only fetched if it has such a method, since this may be asked while its own beans are made. */
    private boolean findDefaultResolver() {
        return Arrays.stream(beans.getBeanNamesForType(CachingConfigurer.class, true, false))
                .filter(name -> mayGiveResolver(beans.getType(name, false)))
                .anyMatch(name -> beans.getBean(name, CachingConfigurer.class).cacheResolver() != null);
    }

    private static boolean mayGiveResolver(@Nullable Class<?> configurer) {
        return configurer == null
                || configurer.isInterface()
                || ClassUtils.getMethod(configurer, "cacheResolver").getDeclaringClass() != CachingConfigurer.class;
    }

    private Stream<String> ownManagers() {
        return beansOf(CacheManager.class.getName())
                .filter(beans::containsBeanDefinition)
                .filter(name -> !name.equals(StampedeCacheManager.BEAN_NAME)
                        || definition(name).getRole() != BeanDefinition.ROLE_INFRASTRUCTURE);
    }

    private boolean isFromLibrary(String beanName) {
        Method factory = definition(beanName).getResolvedFactoryMethod();
        Class<?> configuration = factory == null ? null : factory.getDeclaringClass();
        return configuration != null
                && (Annotated.isFramework(configuration)
                        || Stream.<Class<?>>iterate(configuration, type -> type != null, Class::getEnclosingClass)
                                .anyMatch(type -> type.isAnnotationPresent(AutoConfiguration.class)));
    }

    private Stream<String> beansOf(String type) {
        ClassLoader loader = beans.getBeanClassLoader();
        return ClassUtils.isPresent(type, loader)
                ? Arrays.stream(beans.getBeanNamesForType(ClassUtils.resolveClassName(type, loader), true, false))
                : Stream.empty();
    }

    private RootBeanDefinition definition(String beanName) {
        return (RootBeanDefinition) beans.getMergedBeanDefinition(beanName);
    }
}
