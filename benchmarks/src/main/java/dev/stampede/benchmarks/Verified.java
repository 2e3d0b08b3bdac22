package dev.stampede.benchmarks;

import dev.stampede.Coalesced;

/** One method under two names, of which one has {@code verify: 1%}. Verifications run it, so it counts no loads. */
public class Verified {

    @Coalesced(name = "verified", key = "#id")
    public Product verified(long id) {
        return Product.of(id);
    }

    @Coalesced(name = "unverified", key = "#id")
    public Product unverified(long id) {
        return Product.of(id);
    }
}
