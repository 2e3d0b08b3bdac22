package dev.stampede.benchmarks;

import static com.alicp.jetcache.anno.CacheType.BOTH;

import com.alicp.jetcache.anno.CacheInvalidate;
import com.alicp.jetcache.anno.CachePenetrationProtect;
import com.alicp.jetcache.anno.Cached;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;

/** The methods of the cases with Redis, annotated as those of {@link Shop} are. */
public class Orders {

    @Coalesced(name = "orders", key = "#id")
    @Cacheable(cacheNames = "orders", key = "#id", sync = true)
    @Cached(name = "orders", key = "#id", cacheType = BOTH, syncLocal = true)
    @CachePenetrationProtect
    public Order order(long id, int lines) {
        return Database.load(Order.of(id, lines));
    }

    /** With {@code beforeInvocation}, Spring waits for Redis to confirm the eviction, as the others do. */
    @CoalescedEvict(name = "orders", key = "#id")
    @CacheEvict(cacheNames = "orders", key = "#id", beforeInvocation = true)
    @CacheInvalidate(name = "orders", key = "#id")
    public void evict(long id) {}

    @Coalesced(name = "expiring", ttl = "2s")
    public Order expiring(long id) {
        return Database.load(Order.of(id, 0));
    }
}
