package dev.stampede.sample.shop;

import java.time.Instant;
import java.util.List;

/** One numbered part of the catalogue, in the order of the ids, and when its query ended. */
public record Listing(Instant computedAt, int number, List<Product> products) {

    static final int SIZE = 4;

    /** Returns the number of the listing that shows a product. */
    static int numberOf(long id) {
        return (int) ((id - 1) / SIZE) + 1;
    }
}
