package dev.stampede.metrics;

import dev.stampede.Coalesced;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Methods to measure. */
public class Measured {

    private final AtomicInteger loads = new AtomicInteger();

    /** Returns the number of its load. */
    @Coalesced(name = "products", ttl = "1h", jitter = "7%", emptyTtl = "5s")
    public int product(long id) {
        return loads.incrementAndGet();
    }

    /** Has the default name, with a dot. */
    @Coalesced(key = "#id", ttl = "1h", condition = "#id > 0")
    public String run(long id, Supplier<String> load) {
        return load.get();
    }

    @Coalesced(name = "later", key = "#id", condition = "#id > 0")
    public CompletableFuture<String> later(long id, Supplier<CompletableFuture<String>> load) {
        return load.get();
    }
}
