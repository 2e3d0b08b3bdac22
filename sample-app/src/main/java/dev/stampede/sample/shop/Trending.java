package dev.stampede.sample.shop;

import java.time.Instant;
import java.util.List;

/** The ten products in most demand, best first, and when the query that ranked them ended. */
public record Trending(Instant computedAt, List<Rank> products) {

    /** A product and its score. */
    public record Rank(long id, String name, long score) {}
}
