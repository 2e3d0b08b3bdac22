package com.example.shop;

import dev.stampede.CacheHandle;
import dev.stampede.Stampede;
import org.springframework.stereotype.Service;

@Service
public class Stock {

    private final CacheHandle<Long, Product> handle;
    private final ProductRepository repository;

    public Stock(Stampede stampede, ProductRepository repository) {
        // The jitter is valid only with the ttl from application.yml.
        this.handle = stampede.handle("stock", Long.class, Product.class)
                .jitterPercent(10)
                .build();
        this.repository = repository;
    }

    public Product item(long id) {
        return handle.get(id, repository::load);
    }
}
