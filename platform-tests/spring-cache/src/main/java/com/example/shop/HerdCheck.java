package com.example.shop;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import javax.cache.annotation.CacheResult;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Configuration;
import org.springframework.stereotype.Component;
import org.springframework.stereotype.Service;

/** A herd on each kind of annotation loads once, and is counted. */
@Component("herd")
record HerdCheck(Legacy legacy, MeterRegistry meters) implements Check {

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Caching {}

    @Service
    static class Legacy {

        private final ProductRepository repository;

        Legacy(ProductRepository repository) {
            this.repository = repository;
        }

        @Cacheable("legacy")
        public String plain(long id) {
            return repository.load(id).getTags().toString();
        }

        @CacheResult(cacheName = "legacy")
        public String standard(long id) {
            return repository.load(id).getTags().toString();
        }
    }

    @Override
    public void run() throws Exception {
        long id = System.nanoTime();
        Herd.call(50, Thread::new, caller -> legacy.plain(id));
        Check.equal("loads of a herd on @Cacheable", 1, ProductRepository.takeLoads());
        FunctionCounter misses = meters.get("stampede.calls")
                .tags("name", "legacy", "result", "miss")
                .functionCounter();
        Check.equal("misses that were counted", 1.0, misses.count());

        Herd.call(50, Thread::new, caller -> legacy.standard(id + 1));
        Check.equal("loads of a herd on @CacheResult", 1, ProductRepository.takeLoads());
    }
}
