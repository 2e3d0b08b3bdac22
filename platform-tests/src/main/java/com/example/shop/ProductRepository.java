package com.example.shop;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.stereotype.Component;

/** Stands for a database, so its state is shared by all contexts. */
@Component
public class ProductRepository {

    private static final Map<Long, Product> ROWS = new ConcurrentHashMap<>();
    private static final AtomicInteger LOADS = new AtomicInteger();

    /** Loads wait until this is complete. */
    static volatile CompletableFuture<?> gate = CompletableFuture.completedFuture(null);

    static volatile Thread lastLoader;

    /** Returns the number of loads since the last call. */
    static int takeLoads() {
        return LOADS.getAndSet(0);
    }

    public Product load(long id) {
        lastLoader = Thread.currentThread();
        LOADS.incrementAndGet();
        gate.join();
        return ROWS.getOrDefault(id, new Product(id, "new"));
    }

    public void save(Product product) {
        ROWS.put(product.getId(), product);
    }
}
