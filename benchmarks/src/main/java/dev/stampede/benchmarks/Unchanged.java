package dev.stampede.benchmarks;

import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;

/** Code that knows only Spring's annotations. Stampede serves it with {@code stampede.spring-cache.enabled}. */
@EnableCaching
public class Unchanged {

    @Cacheable(cacheNames = "unchanged", key = "#id", sync = true)
    public Order order(long id) {
        return Database.load(Order.of(id, 0));
    }
}
