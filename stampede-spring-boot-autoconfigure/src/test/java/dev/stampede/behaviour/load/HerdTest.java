package dev.stampede.behaviour.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class HerdTest {

    static class Database {
        final AtomicInteger loads = new AtomicInteger();
        final CompletableFuture<Void> open = new CompletableFuture<>();
    }

    static class Products {
        private final Database database;

        Products(Database database) {
            this.database = database;
        }

        @Coalesced(name = "products", key = "#id", ttl = "60s", jitter = "30s")
        public String product(long id) {
            database.loads.incrementAndGet();
            database.open.join();
            return "product " + id;
        }
    }

    @Test
    void aThousandThreadsOnOneColdKeyRunOneLoad() {
        Database database = new Database();
        try (App app = App.with(Products.class).bean("database", database).start()) {
            Products products = app.bean(Products.class);

            List<CompletableFuture<String>> herd = Calls.herd(1000, number -> products.product(7));
            app.awaitWaiters("products", 999);
            database.open.complete(null);

            assertThat(Calls.results(herd)).hasSize(1000).containsOnly("product 7");
            assertThat(database.loads).hasValue(1);
            assertThat(app.calls("products", "miss")).isEqualTo(1);
            assertThat(app.calls("products", "joined")).isEqualTo(999);
            assertThat(app.calls("products", "hit")).isZero();

            assertThat(products.product(7)).isEqualTo("product 7");
            assertThat(app.calls("products", "hit")).isEqualTo(1);
        }
    }
}
