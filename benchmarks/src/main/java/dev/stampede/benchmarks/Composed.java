package dev.stampede.benchmarks;

import static com.alicp.jetcache.anno.CacheType.LOCAL;

import com.alicp.jetcache.anno.CacheInvalidate;
import com.alicp.jetcache.anno.CachePenetrationProtect;
import com.alicp.jetcache.anno.Cached;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;

/** A result with two tags and two nested parts. The peers have neither, so for them its hit is a plain one. */
public class Composed {

    private final LocalMethods parts;

    Composed(LocalMethods parts) {
        this.parts = parts;
    }

    @Coalesced(
            name = "composed",
            key = "#id",
            tags = {"catalog", "'product:' + #id"})
    @Cacheable(cacheNames = "composed", key = "#id", sync = true)
    @Cached(name = "composed", key = "#id", cacheType = LOCAL)
    @CachePenetrationProtect
    public Product product(long id) {
        return Database.load(
                new Product(id, parts.byId(id).name(), parts.byDefaultKey(id).cents()));
    }

    @CoalescedEvict(name = "composed", key = "#id")
    @CoalescedEvict(tags = "'product:' + #id")
    @CacheEvict(cacheNames = "composed", key = "#id")
    @CacheInvalidate(name = "composed", key = "#id")
    public void evict(long id) {}
}
