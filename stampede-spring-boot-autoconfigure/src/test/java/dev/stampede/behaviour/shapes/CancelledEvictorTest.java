package dev.stampede.behaviour.shapes;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.testing.App;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A cancelled subscription does not stop a statement that the database has already received. */
class CancelledEvictorTest {

    static class Prices {

        private final AtomicReference<String> row;

        Prices(AtomicReference<String> row) {
            this.row = row;
        }

        @Coalesced(name = "prices", ttl = "1h")
        public String price(long id) {
            return row.get();
        }

        @CoalescedEvict("prices")
        public Mono<Void> save(long id) {
            return Mono.never();
        }

        @CoalescedEvict("prices")
        public Flux<String> saveEach(long id) {
            return Flux.never();
        }
    }

    @Test
    void aWriteThatLandsAfterTheCancellationIsEvictedToo() {
        AtomicReference<String> row = new AtomicReference<>("old");
        try (App app = App.with(Prices.class).bean("row", row).start()) {
            Prices prices = app.bean(Prices.class);
            prices.save(1).subscribe().dispose();
            prices.saveEach(2).subscribe().dispose();
            assertThat(List.of(prices.price(1), prices.price(2))).containsOnly("old");

            row.set("new");

            eventually(
                    () -> assertThat(List.of(prices.price(1), prices.price(2))).containsOnly("new"));
        }
    }
}
