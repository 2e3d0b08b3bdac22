package dev.stampede.benchmarks;

import static com.alicp.jetcache.anno.CacheType.BOTH;

import com.alicp.jetcache.anno.CacheInvalidate;
import com.alicp.jetcache.anno.CachePenetrationProtect;
import com.alicp.jetcache.anno.Cached;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.benchmarks.Values.Article;
import dev.stampede.benchmarks.Values.Offer;
import dev.stampede.benchmarks.Values.Statement;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;

/** The methods of the cases with Redis, annotated as those of {@link LocalMethods} are. */
public class RedisMethods {

    // JetCache limits its local tier by count. These come near to Stampede's 64 MB for values of 10 KB and of 1 MB.
    private static final int MEDIUM_ENTRIES = 3000;
    private static final int LARGE_ENTRIES = 30;

    /** Returns this bean of one of several instances on this JVM's Redis. */
    static RedisMethods on(Library library, int instance) {
        return App.instance(library, instance, RedisMethods.class).bean(RedisMethods.class);
    }

    @Coalesced(name = "orders", key = "#id")
    @Cacheable(cacheNames = "orders", key = "#id", sync = true)
    @Cached(name = "orders", key = "#id", cacheType = BOTH, syncLocal = true)
    @CachePenetrationProtect
    public Order order(long id) {
        return Database.load(Order.of(id, 0));
    }

    /** With {@code beforeInvocation}, Spring waits for Redis to confirm the eviction, as the others do. */
    @CoalescedEvict(name = "orders", key = "#id")
    @CacheEvict(cacheNames = "orders", key = "#id", beforeInvocation = true)
    @CacheInvalidate(name = "orders", key = "#id")
    public void evict(long id) {}

    @Coalesced(name = "medium-orders", key = "#id")
    @Cacheable(cacheNames = "medium-orders", key = "#id", sync = true)
    @Cached(name = "medium-orders", key = "#id", cacheType = BOTH, syncLocal = true, localLimit = MEDIUM_ENTRIES)
    @CachePenetrationProtect
    public Order mediumOrder(long id) {
        return Database.load(Order.of(id, 100));
    }

    @Coalesced(name = "large-orders", key = "#id")
    @Cacheable(cacheNames = "large-orders", key = "#id", sync = true)
    @Cached(name = "large-orders", key = "#id", cacheType = BOTH, syncLocal = true, localLimit = LARGE_ENTRIES)
    @CachePenetrationProtect
    public Order largeOrder(long id) {
        return Database.load(Order.of(id, 10_000));
    }

    @Coalesced(name = "statements", key = "#id")
    @Cacheable(cacheNames = "statements", key = "#id", sync = true)
    @Cached(name = "statements", key = "#id", cacheType = BOTH, syncLocal = true, localLimit = MEDIUM_ENTRIES)
    @CachePenetrationProtect
    public Statement statement(long id) {
        return Database.load(Statement.of(id, 100));
    }

    @Coalesced(name = "large-statements", key = "#id")
    @Cacheable(cacheNames = "large-statements", key = "#id", sync = true)
    @Cached(name = "large-statements", key = "#id", cacheType = BOTH, syncLocal = true, localLimit = LARGE_ENTRIES)
    @CachePenetrationProtect
    public Statement largeStatement(long id) {
        return Database.load(Statement.of(id, 10_000));
    }

    @Coalesced(name = "offers", key = "#id")
    @Cacheable(cacheNames = "offers", key = "#id", sync = true)
    @Cached(name = "offers", key = "#id", cacheType = BOTH, syncLocal = true, localLimit = MEDIUM_ENTRIES)
    @CachePenetrationProtect
    public Offer offer(long id) {
        return Database.load(Offer.of(id));
    }

    @Coalesced(name = "articles", key = "#id")
    @Cacheable(cacheNames = "articles", key = "#id", sync = true)
    @Cached(name = "articles", key = "#id", cacheType = BOTH, syncLocal = true, localLimit = MEDIUM_ENTRIES)
    @CachePenetrationProtect
    public Article article(long id) {
        return Database.load(Article.of(id));
    }

    @Coalesced(name = "expiring", ttl = "2s")
    public Order expiring(long id) {
        return Database.load(Order.of(id, 0));
    }

    @Coalesced(name = "small", key = "#id")
    public Product small(long id) {
        return Database.load(Product.of(id));
    }

    @Coalesced(name = "crowded", key = "#id", tags = "crowd")
    public Product crowded(long id) {
        return Database.load(Product.of(id));
    }

    @Coalesced(name = "sized", key = "#id")
    public Statement sized(long id, int bookings) {
        return Database.load(Statement.of(id, bookings));
    }

    @Coalesced(name = "labelled", key = "#id", tags = "#result")
    public List<String> labelled(long id, int tags) {
        return Database.load(GrowthCases.tags(id, tags));
    }

    @Coalesced(name = "products")
    public Map<Long, Product> products(@Each Collection<Long> ids) {
        return Database.load(Product.byId(ids, Product::of));
    }
}
