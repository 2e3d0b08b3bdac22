package dev.stampede.sample.shop;

import java.time.Instant;
import java.util.List;

/** What a customer sees of one product, with more products to look at, and when it was put together. */
public record ProductPage(Instant computedAt, Product product, List<Product> more) {}
