package com.example.peer;

import dev.stampede.Coalesced;
import org.springframework.stereotype.Service;

/** A result that is built from a price, and that no evictor names. */
@Service
public class Pages {

    private final Prices prices;

    Pages(Prices prices) {
        this.prices = prices;
    }

    @Coalesced(name = "pages", ttl = "1h")
    public int page(String id) {
        return prices.price(id).cents();
    }
}
