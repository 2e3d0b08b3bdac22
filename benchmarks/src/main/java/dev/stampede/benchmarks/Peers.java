package dev.stampede.benchmarks;

import com.alicp.jetcache.CacheBuilder;
import com.alicp.jetcache.anno.CacheConsts;
import com.alicp.jetcache.anno.config.EnableMethodCache;
import com.alicp.jetcache.anno.support.GlobalCacheConfig;
import com.alicp.jetcache.anno.support.JetCacheBaseBeans;
import com.alicp.jetcache.embedded.CaffeineCacheBuilder;
import com.alicp.jetcache.redis.lettuce.JetCacheCodec;
import com.alicp.jetcache.redis.lettuce.RedisLettuceCacheBuilder;
import com.alicp.jetcache.support.Fastjson2KeyConvertor;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.spring.cache.CacheConfig;
import org.redisson.spring.cache.RedissonCacheMeterBinderProviderV4;
import org.redisson.spring.cache.RedissonSpringCacheManager;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** How each peer is configured: with one lifetime, with its statistics on, and otherwise with its defaults. */
final class Peers {

    private static final int LOCAL_ENTRIES = 10_000;
    private static final int NEAR_ENTRIES = 100_000;

    private Peers() {}

    static Class<?> configuration(Library library, boolean redis) {
        return switch (library) {
            case STAMPEDE, REFERENCE -> App.Boot.class;
            case CACHEABLE -> redis ? OnRedis.class : OnCaffeine.class;
            case LOCKING -> WithLockingWriter.class;
            case REDISSON -> OnRedisson.class;
            case JETCACHE -> OnJetCache.class;
        };
    }

    @EnableCaching
    static class OnCaffeine {
        @Bean
        CacheManager cacheManager() {
            Caffeine<Object, Object> caffeine = Caffeine.newBuilder()
                    .maximumSize(LOCAL_ENTRIES)
                    .expireAfterWrite(App.TTL)
                    .recordStats();
            CaffeineCacheManager manager = new CaffeineCacheManager();
            manager.setCaffeine(caffeine);
            // Boot binds meters to the caches that exist at start-up.
            manager.setCacheNames(Arrays.stream(Shop.class.getMethods())
                    .filter(method -> method.isAnnotationPresent(Cacheable.class))
                    .map(method -> method.getAnnotation(Cacheable.class).cacheNames()[0])
                    .toList());
            manager.registerCustomCache("handle", caffeine.build());
            List.of("future", "mono").forEach(name -> manager.registerCustomCache(name, caffeine.buildAsync()));
            return manager;
        }
    }

    @EnableCaching
    static class OnRedis {
        @Bean
        CacheManager cacheManager(RedisConnectionFactory connections) {
            return redisCaches(RedisCacheWriter.nonLockingRedisCacheWriter(connections));
        }
    }

    @EnableCaching
    static class WithLockingWriter {
        @Bean
        CacheManager cacheManager(RedisConnectionFactory connections) {
            return redisCaches(RedisCacheWriter.lockingRedisCacheWriter(connections));
        }
    }

    @EnableCaching
    @Import(RedissonCacheMeterBinderProviderV4.class)
    static class OnRedisson {
        @Bean(destroyMethod = "shutdown")
        RedissonClient redisson(Environment environment) {
            Config config = new Config();
            config.useSingleServer().setAddress(address(environment));
            return Redisson.create(config);
        }

        @Bean
        CacheManager cacheManager(RedissonClient redisson) {
            CacheConfig config = new CacheConfig(App.TTL.toMillis(), 0);
            return new RedissonSpringCacheManager(redisson, Map.of("orders", config));
        }
    }

    @EnableMethodCache(basePackages = "dev.stampede.benchmarks")
    @Import(JetCacheBaseBeans.class)
    static class OnJetCache {
        @Bean
        GlobalCacheConfig jetCache(Environment environment) {
            boolean redis = environment.containsProperty("spring.data.redis.port");
            GlobalCacheConfig config = new GlobalCacheConfig();
            config.setStatIntervalMinutes(15);
            config.setLocalCacheBuilders(area(CaffeineCacheBuilder.createCaffeineCacheBuilder()
                    .limit(redis ? NEAR_ENTRIES : LOCAL_ENTRIES)
                    .keyConvertor(Fastjson2KeyConvertor.INSTANCE)
                    .expireAfterWrite(App.TTL.toSeconds(), TimeUnit.SECONDS)));
            config.setRemoteCacheBuilders(redis ? area(remote(environment)) : new HashMap<>());
            return config;
        }

        @SuppressWarnings("unchecked") // JetCacheCodec implements a raw type.
        private static CacheBuilder remote(Environment environment) {
            RedisClient client = RedisClient.create(address(environment));
            client.setOptions(ClientOptions.builder()
                    .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                    .build());
            return RedisLettuceCacheBuilder.createRedisLettuceCacheBuilder()
                    .redisClient(client)
                    .pubSubConnection(client.connectPubSub(new JetCacheCodec()))
                    .broadcastChannel("benchmarks")
                    .keyConvertor(Fastjson2KeyConvertor.INSTANCE)
                    .expireAfterWrite(App.TTL.toSeconds(), TimeUnit.SECONDS);
        }

        private static Map<String, CacheBuilder> area(CacheBuilder builder) {
            return Map.of(CacheConsts.DEFAULT_AREA, builder);
        }
    }

    private static CacheManager redisCaches(RedisCacheWriter writer) {
        return RedisCacheManager.builder(writer)
                .cacheDefaults(RedisCacheConfiguration.defaultCacheConfig().entryTtl(App.TTL))
                .initialCacheNames(Set.of("orders"))
                .enableStatistics()
                .build();
    }

    private static String address(Environment environment) {
        return environment.resolveRequiredPlaceholders("redis://${spring.data.redis.host}:${spring.data.redis.port}");
    }
}
