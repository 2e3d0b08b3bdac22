package dev.stampede.behaviour.springcache;

import dev.stampede.testing.App;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;

/** A service that knows nothing of Stampede. */
@CacheConfig(cacheNames = "prices")
class CacheablePrices {

    /** One price, which all instances share. */
    static final class Database {

        final AtomicInteger price = new AtomicInteger();
        final AtomicInteger loads = new AtomicInteger();
        volatile Runnable afterRead = () -> {};

        List<Integer> load() {
            loads.incrementAndGet();
            List<Integer> read = new ArrayList<>(List.of(price.get()));
            afterRead.run();
            return read;
        }
    }

    @EnableCaching
    static class CachingOn {}

    private final Database database;

    CacheablePrices(Database database) {
        this.database = database;
    }

    /** Describes an application with this service and more beans, in which the property is not set yet. */
    static App.Builder with(Database database, Class<?>... beans) {
        return App.with(beans)
                .bean("database", database)
                .customize(context -> context.register(CacheablePrices.class, CachingOn.class));
    }

    static App.Builder served(Database database, Class<?>... beans) {
        return with(database, beans).properties("stampede.spring-cache.enabled=true", "stampede.defaults.ttl=1h");
    }

    @Cacheable
    public List<Integer> price(long id) {
        return database.load();
    }

    @Cacheable
    public List<Integer> price(long id, String market) {
        return database.load();
    }

    @Cacheable
    public List<Integer> priceFor(Object anything) {
        return database.load();
    }

    @CachePut(key = "#id")
    public List<Integer> set(long id, int price, Runnable afterWrite) {
        database.price.set(price);
        afterWrite.run();
        return new ArrayList<>(List.of(price));
    }

    @CacheEvict
    public void forget(Object anything) {}

    @CacheEvict(key = "#id")
    public void change(long id, int price) {
        database.price.set(price);
    }

    @CacheEvict(key = "#id", beforeInvocation = true)
    public void changeEarly(long id, int price) {
        database.price.set(price);
    }
}
