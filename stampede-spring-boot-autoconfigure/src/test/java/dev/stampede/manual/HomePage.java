package dev.stampede.manual;

import dev.stampede.Coalesced;
import java.util.List;
import org.springframework.stereotype.Service;

@Service
public class HomePage {

    private final ProductService products;
    private final Listings listings;

    public HomePage(ProductService products, Listings listings) {
        this.products = products;
        this.listings = listings;
    }

    public record Content(ProductView featured, List<ProductView> teas) {}

    @Coalesced(name = "home", ttl = "5m")
    public Content content() {
        return new Content(products.find(1).orElseThrow(), listings.inCategory("tea", 0));
    }
}
