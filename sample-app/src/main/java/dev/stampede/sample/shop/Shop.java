package dev.stampede.sample.shop;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** What the shop offers, with Stampede in front of the database. */
@Service
public class Shop {

    private final ShopRepository repository;

    Shop(ShopRepository repository) {
        this.repository = repository;
    }

    /** However many callers find this expired, one of them runs the query. */
    @Coalesced(name = "trending", ttl = "30s", tags = "#result.products.!['product:' + id]")
    public Trending trending() {
        return repository.trending();
    }

    /** An unknown id is remembered too, for a shorter time. */
    @Coalesced(name = "products", key = "#id", ttl = "60s", jitter = "30s", emptyTtl = "5s")
    public Optional<Product> product(long id) {
        return repository.find(id);
    }

    /** Each id is a key of its own: the query gets only those that are neither stored nor being loaded. */
    @Coalesced(name = "products", ttl = "60s", jitter = "30s", emptyTtl = "5s")
    public List<Product> products(@Each(resultKey = "id") List<Long> ids) {
        return repository.findAll(ids);
    }

    /** A listing carries a tag for each product that it shows. */
    @Coalesced(name = "listings", ttl = "60s", tags = "#result.products.!['product:' + id]")
    public Listing listing(int number) {
        return repository.listing(number);
    }

    /**
     * Once this commits, both methods named {@code products} forget the id. The tag evicts the listing that shows the
     * product, and the ranking if the product is in it.
     */
    @Transactional
    @CoalescedEvict(name = "products", key = "#id", tags = "'product:' + #id")
    public Optional<Product> update(long id, ProductChange change) {
        repository.update(id, change);
        return repository.find(id);
    }
}
