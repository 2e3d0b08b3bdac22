package com.example.shop;

import dev.stampede.Stampede;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Futures, batches, handles and background refreshes. */
@Component("shapes")
record ShapesCheck(Offers offers, Stock stock, Stampede stampede, Environment environment) implements Check {

    @Override
    public void run() throws Exception {
        Herd.call(20, Thread::new, caller -> offers.offer(2).join());
        Check.equal("loads of a future", 1, ProductRepository.takeLoads());

        offers.offers(List.of(3L, 4L));
        List<Product> batch = offers.offers(List.of(5L, 4L, 3L));
        Check.equal(
                "ids", List.of(5L, 4L, 3L), batch.stream().map(Product::getId).toList());
        Check.equal("loads of two batches", 3, ProductRepository.takeLoads());

        Herd.call(20, Thread::new, caller -> stock.item(6));
        Check.equal("loads of a handle", 1, ProductRepository.takeLoads());
        stampede.evict("stock", 6);
        stock.item(6);
        Check.equal("loads after an eviction", 1, ProductRepository.takeLoads());

        refreshesInTheBackground();
    }

    private void refreshesInTheBackground() throws Exception {
        offers.featured(7);
        ProductRepository.takeLoads();
        ProductRepository.gate = new CompletableFuture<>();
        // No call here may wait for the gate: each gets the old value.
        Check.eventually("refreshes", 1, () -> {
            offers.featured(7);
            return ProductRepository.takeLoads();
        });
        Thread worker = ProductRepository.lastLoader;
        ProductRepository.gate.complete(null);
        Check.equal("a worker refreshes", true, worker.getName().startsWith("stampede-worker-"));
        Check.equal(
                "the worker is virtual",
                environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false),
                worker.getClass().getSimpleName().equals("VirtualThread"));
    }
}
