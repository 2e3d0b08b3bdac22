package dev.stampede.benchmarks;

import static com.alicp.jetcache.anno.CacheType.LOCAL;

import com.alicp.jetcache.anno.CacheInvalidate;
import com.alicp.jetcache.anno.CachePenetrationProtect;
import com.alicp.jetcache.anno.Cached;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import reactor.core.publisher.Mono;

/** The methods of the local cases. Each has every library's annotations, and an {@link App} enables one library. */
public class LocalMethods {

    public record Query(long id, String language, int page) {}

    static LocalMethods of(Library library) {
        return App.local(library, LocalMethods.class).bean(LocalMethods.class);
    }

    @Coalesced(name = "id", key = "#id")
    @Cacheable(cacheNames = "id", key = "#id", sync = true)
    @Cached(name = "id", key = "#id", cacheType = LOCAL)
    @CachePenetrationProtect
    public Product byId(long id) {
        return Database.load(Product.of(id));
    }

    @Coalesced(name = "default")
    @Cacheable(cacheNames = "default")
    @Cached(name = "default", cacheType = LOCAL)
    public Product byDefaultKey(long id) {
        return Database.load(Product.of(id));
    }

    @Coalesced(name = "text", key = "'p:' + #id + ':' + #lang")
    @Cacheable(cacheNames = "text", key = "'p:' + #id + ':' + #lang")
    @Cached(name = "text", key = "'p:' + #id + ':' + #lang", cacheType = LOCAL)
    public Product byText(long id, String lang) {
        return Database.load(Product.of(id));
    }

    @Coalesced(name = "customer", key = "#id")
    @Cacheable(cacheNames = "customer", key = "#id", sync = true)
    @Cached(name = "customer", key = "#id", cacheType = LOCAL)
    @CachePenetrationProtect
    public Customer customer(long id) {
        return Database.load(Customer.of(id));
    }

    @Coalesced(name = "customers", key = "#id")
    public List<Customer> customers(long id) {
        return Database.load(Customer.hundredFrom(id));
    }

    @Coalesced(name = "bean")
    @Cacheable(cacheNames = "bean", sync = true)
    @Cached(name = "bean", cacheType = LOCAL)
    @CachePenetrationProtect
    public Product byBean(Customer.Address address) {
        return Database.load(Product.of(address.id));
    }

    @Coalesced(name = "property", key = "#query.id")
    @Cacheable(cacheNames = "property", key = "#query.id", sync = true)
    @Cached(name = "property", key = "#query.id", cacheType = LOCAL)
    @CachePenetrationProtect
    public Product byProperty(Query query) {
        return Database.load(Product.of(query.id()));
    }

    @Coalesced(name = "tenant")
    @Cacheable(cacheNames = "tenant", keyGenerator = "tenant", sync = true)
    @Cached(name = "tenant", key = "T(dev.stampede.benchmarks.Tenant).name() + ':' + #id", cacheType = LOCAL)
    @CachePenetrationProtect
    public Product ofTenant(long id) {
        return Database.load(Product.of(id));
    }

    @Coalesced(name = "future")
    @Cacheable(cacheNames = "future", sync = true)
    public CompletableFuture<Product> future(long id) {
        return CompletableFuture.completedFuture(Database.load(Product.of(id)));
    }

    @Coalesced(name = "mono", key = "#id")
    @Cacheable(cacheNames = "mono", key = "#id", sync = true)
    public Mono<Product> mono(long id, List<Customer> audience) {
        return Mono.fromSupplier(() -> Database.load(Product.of(id)));
    }

    @Coalesced(name = "missed")
    @Cacheable(cacheNames = "missed", sync = true)
    @Cached(name = "missed", cacheType = LOCAL)
    @CachePenetrationProtect
    public Product missed(long id) {
        return Database.load(Product.of(id));
    }

    @Coalesced(name = "evicted")
    @Cacheable(cacheNames = "evicted", sync = true)
    @Cached(name = "evicted", key = "#id", cacheType = LOCAL)
    @CachePenetrationProtect
    public Product evicted(long id) {
        return Database.load(Product.of(id));
    }

    @CoalescedEvict(name = "evicted")
    @CacheEvict("evicted")
    @CacheInvalidate(name = "evicted", key = "#id")
    public void evict(long id) {}

    @Coalesced(name = "batch")
    public Map<Long, Product> batch(@Each Collection<Long> ids) {
        return Product.byId(ids, id -> Database.load(Product.of(id)));
    }
}
