package dev.stampede.benchmarks;

import static dev.stampede.benchmarks.Library.CACHEABLE;
import static dev.stampede.benchmarks.Library.JETCACHE;
import static dev.stampede.benchmarks.Library.REDISSON;
import static java.util.stream.Collectors.toMap;

import com.alicp.jetcache.CacheBuilder;
import com.alicp.jetcache.anno.CacheConsts;
import com.alicp.jetcache.anno.config.EnableMethodCache;
import com.alicp.jetcache.anno.support.GlobalCacheConfig;
import com.alicp.jetcache.anno.support.JetCacheBaseBeans;
import com.alicp.jetcache.embedded.CaffeineCacheBuilder;
import com.alicp.jetcache.redis.lettuce.JetCacheCodec;
import com.alicp.jetcache.redis.lettuce.RedisLettuceCacheBuilder;
import com.alicp.jetcache.support.Fastjson2KeyConvertor;
import com.alicp.jetcache.support.Kryo5ValueDecoder;
import com.alicp.jetcache.support.Kryo5ValueEncoder;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.codec.ForyCodec;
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
import org.springframework.data.redis.serializer.JacksonJsonRedisSerializer;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import tools.jackson.databind.json.JsonMapper;

/** How each peer is configured: with one lifetime, its statistics on, its column's codec, and otherwise its defaults. */
final class Peers {

    private static final int LOCAL_ENTRIES = 10_000;
    private static final int NEAR_ENTRIES = 100_000;

    /** What an application was started with. */
    record Setup(Library library, List<Class<?>> beans, boolean redis) {

        Class<?> configuration() {
            return switch (beans.contains(Coalescing.class) ? Library.CACHEABLE : library.family()) {
                case CACHEABLE -> redis ? OnRedis.class : OnCaffeine.class;
                case REDISSON -> OnRedisson.class;
                case JETCACHE -> OnJetCache.class;
                default -> App.Boot.class;
            };
        }

        /** Returns the beans' Spring caches, each with its type. Boot binds meters to those that exist at start-up. */
        Map<String, Type> caches() {
            return beans.stream()
                    .flatMap(bean -> Arrays.stream(bean.getMethods()))
                    .filter(method -> method.isAnnotationPresent(Cacheable.class))
                    .collect(toMap(
                            method -> method.getAnnotation(Cacheable.class).cacheNames()[0],
                            Method::getGenericReturnType));
        }
    }

    private Peers() {}

    @EnableCaching
    static class OnCaffeine {
        @Bean
        CacheManager cacheManager(Setup setup) {
            Caffeine<Object, Object> caffeine = Caffeine.newBuilder()
                    .maximumSize(LOCAL_ENTRIES)
                    .expireAfterWrite(App.TTL)
                    .recordStats();
            CaffeineCacheManager manager = new CaffeineCacheManager();
            manager.setCaffeine(caffeine);
            manager.setCacheNames(setup.caches().keySet());
            List.of("future", "mono", "suspend")
                    .forEach(name -> manager.registerCustomCache(name, caffeine.buildAsync()));
            return manager;
        }
    }

    @EnableCaching
    static class OnRedis {
        @Bean
        CacheManager cacheManager(Setup setup, RedisConnectionFactory connections) {
            // By default an eviction is sent in the background, and the shop would show old values meanwhile.
            boolean immediate = setup.beans.contains(Shop.class);
            var manager = RedisCacheManager.builder(
                    RedisCacheWriter.create(connections, writer -> writer.immediateWrites(immediate)));
            setup.caches().forEach((name, type) -> manager.withCacheConfiguration(name, cache(setup.library, type)));
            return manager.enableStatistics().build();
        }

        private static RedisCacheConfiguration cache(Library library, Type type) {
            RedisCacheConfiguration cache =
                    RedisCacheConfiguration.defaultCacheConfig().entryTtl(App.TTL);
            if (library == Library.CACHEABLE) {
                return cache;
            }
            var jackson =
                    new JacksonJsonRedisSerializer<Object>(JsonMapper.shared().constructType(type));
            return cache.serializeValuesWith(SerializationPair.fromSerializer(jackson));
        }
    }

    @EnableCaching
    @Import(RedissonCacheMeterBinderProviderV4.class)
    static class OnRedisson {
        @Bean(destroyMethod = "shutdown")
        RedissonClient redisson(Setup setup, Environment environment) {
            Config config = new Config();
            config.useSingleServer().setAddress(address(environment));
            if (setup.library == Library.REDISSON_FORY) {
                config.setCodec(new ForyCodec());
            }
            return Redisson.create(config);
        }

        @Bean
        CacheManager cacheManager(Setup setup, RedissonClient redisson) {
            Map<String, CacheConfig> caches = new HashMap<>();
            setup.caches().keySet().forEach(name -> caches.put(name, new CacheConfig(App.TTL.toMillis(), 0)));
            return new RedissonSpringCacheManager(redisson, caches);
        }
    }

    @EnableMethodCache(basePackages = "dev.stampede.benchmarks")
    @Import(JetCacheBaseBeans.class)
    static class OnJetCache {
        @Bean
        GlobalCacheConfig jetCache(Setup setup, Environment environment) {
            GlobalCacheConfig config = new GlobalCacheConfig();
            config.setStatIntervalMinutes(15);
            config.setLocalCacheBuilders(area(CaffeineCacheBuilder.createCaffeineCacheBuilder()
                    .limit(setup.redis ? NEAR_ENTRIES : LOCAL_ENTRIES)
                    .keyConvertor(Fastjson2KeyConvertor.INSTANCE)
                    .expireAfterWrite(App.TTL.toSeconds(), TimeUnit.SECONDS)));
            config.setRemoteCacheBuilders(setup.redis ? area(remote(setup.library, environment)) : new HashMap<>());
            return config;
        }

        @SuppressWarnings("unchecked") // JetCacheCodec implements a raw type.
        private static CacheBuilder remote(Library library, Environment environment) {
            RedisClient client = RedisClient.create(address(environment));
            client.setOptions(ClientOptions.builder()
                    .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                    .build());
            var builder = RedisLettuceCacheBuilder.createRedisLettuceCacheBuilder()
                    .redisClient(client)
                    .pubSubConnection(client.connectPubSub(new JetCacheCodec()))
                    .broadcastChannel(library.name())
                    .keyConvertor(Fastjson2KeyConvertor.INSTANCE)
                    .expireAfterWrite(App.TTL.toSeconds(), TimeUnit.SECONDS);
            return library == Library.JETCACHE
                    ? builder
                    : builder.valueEncoder(Kryo5ValueEncoder.INSTANCE).valueDecoder(Kryo5ValueDecoder.INSTANCE);
        }

        private static Map<String, CacheBuilder> area(CacheBuilder builder) {
            return Map.of(CacheConsts.DEFAULT_AREA, builder);
        }
    }

    private static String address(Environment environment) {
        return environment.resolveRequiredPlaceholders("redis://${spring.data.redis.host}:${spring.data.redis.port}");
    }
}
