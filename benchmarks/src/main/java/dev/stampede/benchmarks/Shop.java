package dev.stampede.benchmarks;

import static com.alicp.jetcache.anno.CacheType.BOTH;

import com.alicp.jetcache.anno.CacheInvalidate;
import com.alicp.jetcache.anno.CachePenetrationProtect;
import com.alicp.jetcache.anno.Cached;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.stereotype.Component;

/**
 * Products, listings of twenty products from one query, and a page that is built from a product and a listing.
 *
 * <p>A write does not know which listings show its product. Stampede evicts them by a tag, and the pages with their
 * parts. {@code @Cacheable} and Redisson clear both caches. JetCache cannot clear one, so it has a {@link Generation}
 * in those keys.
 */
public class Shop {

    static final int PRODUCTS = 5000;
    static final int LISTINGS = 250;

    private static final String WITH_GENERATION = "#id + ':' + bean('generation').current()";

    /** The database's version of each product, which all instances share. */
    private static final AtomicLongArray VERSIONS = new AtomicLongArray(PRODUCTS);

    public record Item(int id, long version, String name, BigDecimal price) implements Serializable {}

    public record Listing(List<Item> items) implements Serializable {}

    public record Page(Item item, Listing related) implements Serializable {}

    /** A number that is new after every write. It is read locally, and the write tells the other instances. */
    @Component("generation")
    public static class Generation {
        @Cached(name = "generation", key = "'current'", cacheType = BOTH, syncLocal = true)
        @CachePenetrationProtect
        public long current() {
            return Database.newIds(1);
        }
    }

    /** Builds a page through the proxy of the {@link Shop}. */
    public static class Pages {
        private final Shop shop;

        Pages(Shop shop) {
            this.shop = shop;
        }

        @Coalesced(name = "pages", key = "#id")
        @Cacheable(cacheNames = "pages", key = "#id", sync = true)
        @Cached(name = "pages", key = WITH_GENERATION, cacheType = BOTH, localLimit = PRODUCTS)
        @CachePenetrationProtect
        public Page page(int id) {
            return new Page(shop.item(id), shop.listing(id % LISTINGS));
        }
    }

    @Coalesced(name = "items", key = "#id")
    @Cacheable(cacheNames = "items", key = "#id", sync = true)
    @Cached(name = "items", key = "#id", cacheType = BOTH, syncLocal = true)
    @CachePenetrationProtect
    public Item item(int id) {
        return Database.load(row(id));
    }

    @Coalesced(name = "listings", key = "#id", tags = "#result.items.!['item:' + id]")
    @Cacheable(cacheNames = "listings", key = "#id", sync = true)
    @Cached(name = "listings", key = WITH_GENERATION, cacheType = BOTH, localLimit = PRODUCTS)
    @CachePenetrationProtect
    public Listing listing(int id) {
        return Database.load(new Listing(members(id).mapToObj(Shop::row).toList()));
    }

    @CoalescedEvict(name = "items", key = "#id")
    @CoalescedEvict(tags = "'item:' + #id")
    @Caching(
            evict = {
                @CacheEvict(cacheNames = "items", key = "#id"),
                @CacheEvict(
                        cacheNames = {"listings", "pages"},
                        allEntries = true)
            })
    @CacheInvalidate(name = "items", key = "#id")
    @CacheInvalidate(name = "generation", key = "'current'")
    public long reprice(int id) {
        return update(id);
    }

    /** Serves the rewritten shop, which caches only a listing's ids and fetches each product for every call. */
    @Coalesced(name = "ids", key = "#id")
    @Cacheable(cacheNames = "ids", key = "#id", sync = true)
    @Cached(name = "ids", key = "#id", cacheType = BOTH)
    @CachePenetrationProtect
    public List<Integer> ids(int id) {
        return Database.load(members(id).boxed().toList());
    }

    /** Serves the rewritten shop, in which nothing else that is cached holds the product. */
    @CoalescedEvict(name = "items", key = "#id")
    @CacheEvict(cacheNames = "items", key = "#id")
    @CacheInvalidate(name = "items", key = "#id")
    public long repriceItemOnly(int id) {
        return update(id);
    }

    private static IntStream members(int listing) {
        return new Random(listing).ints(0, PRODUCTS).distinct().limit(20);
    }

    private static Item row(int id) {
        long version = VERSIONS.get(id);
        return new Item(id, version, "Steel bottle, model " + id, BigDecimal.valueOf(1999 + version, 2));
    }

    private static long update(int id) {
        Database.write();
        return VERSIONS.incrementAndGet(id);
    }
}
