package com.example.shop;

import java.util.List;
import java.util.Optional;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.context.annotation.Configuration;
import org.springframework.stereotype.Component;
import org.springframework.stereotype.Service;

/** Spring's own annotations and {@code CacheManager} run on Stampede. */
@Component("springCache")
record SpringCacheCheck(Legacy legacy, CacheManager manager) implements Check {

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Caching {}

    @Service
    @CacheConfig(cacheNames = "legacy")
    static class Legacy {

        private final ProductRepository repository;

        Legacy(ProductRepository repository) {
            this.repository = repository;
        }

        @Cacheable
        public Optional<Product> product(long id, String market) {
            return Optional.of(repository.load(id));
        }

        @CachePut
        public Product tag(long id, String market) {
            return new Product(id, "put");
        }

        @CacheEvict
        public void remove(long id, String market) {}
    }

    @Override
    public void run() throws Exception {
        Herd.call(50, Thread::new, caller -> legacy.product(70, "de"));
        Check.equal("loads of a herd", 1, ProductRepository.takeLoads());

        legacy.tag(70, "de");
        Check.equal(
                "tags after a put",
                List.of("put"),
                legacy.product(70, "de").orElseThrow().getTags());
        Check.equal("loads after a put", 0, ProductRepository.takeLoads());

        Cache cache = manager.getCache("legacy");
        SimpleKey key = new SimpleKey(70L, "de");
        Check.equal(
                "tags in the cache",
                List.of("put"),
                cache.get(key, Product.class).getTags());
        legacy.remove(70, "de");
        Check.equal("the entry after an eviction", null, cache.get(key));
    }
}
