package com.example.shop;

import dev.stampede.Coalesced;
import dev.stampede.Each;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Service;

@Service
public class Offers {

    private final ProductRepository repository;

    public Offers(ProductRepository repository) {
        this.repository = repository;
    }

    @Coalesced(ttl = "${shop.ttl:5m}")
    public CompletableFuture<Product> offer(long id) {
        return CompletableFuture.supplyAsync(() -> repository.load(id), task -> new Thread(task).start());
    }

    @Coalesced(ttl = "5m")
    public List<Product> offers(@Each(resultKey = "id") List<Long> ids) {
        return ids.stream().map(repository::load).toList();
    }

    @Coalesced(ttl = "20ms", staleWhileRevalidate = "5m")
    public Product featured(long id) {
        return repository.load(id);
    }
}
