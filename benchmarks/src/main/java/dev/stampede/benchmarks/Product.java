package dev.stampede.benchmarks;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongFunction;

/** A small immutable value. */
public record Product(long id, String name, long cents) {

    static Product of(long id) {
        return new Product(id, "Steel bottle", 1999);
    }

    static Map<Long, Product> byId(Collection<Long> ids, LongFunction<Product> product) {
        Map<Long, Product> products = new LinkedHashMap<>(2 * ids.size());
        for (Long id : ids) {
            products.put(id, product.apply(id));
        }
        return products;
    }
}
