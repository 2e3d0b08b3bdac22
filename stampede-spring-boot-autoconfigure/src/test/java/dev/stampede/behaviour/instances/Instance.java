package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** One instance of a {@link Deployment}. Tests change its lifetimes under {@code stampede.caches.prices}. */
record Instance(App app) {

    static class Prices {
        private final Database database;

        Prices(Database database) {
            this.database = database;
        }

        @Coalesced(name = "prices", ttl = "1h")
        public int price(String id) {
            return database.load(id);
        }

        @Coalesced(name = "prices", ttl = "1h", unless = "#result > 0")
        public int unstoredPrice(String id) {
            return database.load(id);
        }

        @Coalesced(name = "totals", key = "#id", ttl = "1h")
        public int total(String id, IntSupplier sum) {
            return sum.getAsInt();
        }

        @CoalescedEvict(name = "prices", key = "#id")
        public void change(String id, int price) {
            database.set(id, price);
        }

        @CoalescedEvict(name = "prices", allEntries = true)
        public void changeAndEvictAll(String id, int price) {
            database.set(id, price);
        }
    }

    Prices prices() {
        return app.bean(Prices.class);
    }

    int price(String id) {
        return prices().price(id);
    }

    /** Calls for a price, and returns once Redis has answered the store, which the call does not wait for. */
    void store(String id) {
        price(id);
        app.awaitIdle();
    }

    /** Starts a call that is to wait for another's load, and returns once it does. */
    CompletableFuture<Integer> waitFor(String id) {
        CompletableFuture<Integer> call = Calls.async(() -> price(id));
        app.awaitWaiters("prices", 1);
        return call;
    }

    long calls(String result, String tier) {
        return app.meters("prices").calls(result, tier);
    }

    void awaitPrice(String id, int price) {
        App.eventually(() -> assertThat(price(id)).isEqualTo(price));
    }

    /** Fills the eviction log with records that reach no entry. */
    void evictOtherTags(int count) {
        app.stampede()
                .evictTags(IntStream.range(0, count).mapToObj(i -> "other:" + i).toArray(String[]::new));
    }

    void awaitRedis(boolean up) {
        App.eventually(() -> assertThat(app.isRedisUp()).as("Redis is up").isEqualTo(up));
    }
}
