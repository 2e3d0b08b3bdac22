package dev.stampede.sample.shop;

import dev.stampede.Coalesced;
import java.time.Instant;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Builds pages from the shop's results. It is a bean of its own, since only calls through a proxy are coalesced. */
@Service
public class Storefront {

    private final Shop shop;

    Storefront(Shop shop) {
        this.shop = shop;
    }

    /**
     * Shows a product, and the listing that follows its own. No evictor names {@code pages}: a page is evicted with
     * either of the two results that it was built from.
     */
    @Coalesced(name = "pages", key = "#id", ttl = "60s", emptyTtl = "5s")
    public Optional<ProductPage> page(long id) {
        return shop.product(id).map(product -> {
            Listing more = shop.listing(Listing.numberOf(id) + 1);
            return new ProductPage(Instant.now(), product, more.products());
        });
    }
}
