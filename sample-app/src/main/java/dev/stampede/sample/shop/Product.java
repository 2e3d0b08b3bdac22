package dev.stampede.sample.shop;

import java.math.BigDecimal;

/** Something for sale. It is immutable, so Stampede hands every caller the same object. */
public record Product(long id, String name, BigDecimal price) {}
