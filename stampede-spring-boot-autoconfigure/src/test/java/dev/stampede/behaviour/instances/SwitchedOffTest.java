package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.KeyScope;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import reactor.core.publisher.Mono;

/** One instance has {@code stampede.defaults.enabled=false} and writes, while another goes on caching. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@UsesRedis
class SwitchedOffTest {

    static class Row {
        final AtomicInteger value = new AtomicInteger();
        final AtomicInteger loads = new AtomicInteger();

        int read() {
            loads.incrementAndGet();
            return value.get();
        }
    }

    static class Prices {
        private final Row row;

        Prices(Row row) {
            this.row = row;
        }

        @Coalesced(name = "prices", key = "{#id, #market}", ttl = "1h", tags = "'product:' + #id")
        public int price(long id, String market) {
            return row.read();
        }

        @Coalesced(name = "prices", key = "#id", ttl = "1h")
        public Mono<Integer> later(long id) {
            return Mono.fromSupplier(row::read);
        }

        @Coalesced(name = "kept", ttl = "1h")
        public int kept() {
            return row.read();
        }

        @CoalescedEvict(name = "prices", key = "#id")
        public void byShorterKey(long id) {}

        @CoalescedEvict(tags = "'product:' + #id")
        public void byTag(long id) {}

        @CoalescedEvict(name = "prices", allEntries = true)
        public void byName() {}
    }

    private final Row row = new Row();
    private RedisServer redis;
    private App on;
    private App off;

    @BeforeAll
    void start() {
        redis = RedisServer.start();
        App.Builder builder = App.with(Prices.class)
                .bean("row", row)
                .bean("scope", (KeyScope) () -> "tenant")
                .redis(redis)
                .properties("stampede.redis.timeout=10s");
        on = builder.start();
        off = builder.properties("stampede.defaults.enabled=false", "stampede.caches.kept.enabled=true")
                .start();
    }

    @AfterAll
    void stop() {
        off.close();
        on.close();
        redis.close();
    }

    @Test
    void everyCallRunsItsMethodUnlessItsNameIsSwitchedOn() {
        Prices prices = off.bean(Prices.class);
        on.bean(Prices.class).price(9, "uk");
        row.loads.set(0);
        for (int call = 0; call < 3; call++) {
            prices.price(9, "uk");
            prices.later(9).block();
            prices.kept();
        }
        assertThat(row.loads).hasValue(3 + 3 + 1);
    }

    @Test
    void itsEvictionsReachRedisAndTheOtherInstance() {
        Prices writer = off.bean(Prices.class);
        Prices reader = on.bean(Prices.class);
        List<Runnable> evictions = List.of(
                () -> off.stampede().evict("prices", 1L, "uk"),
                () -> writer.byShorterKey(1),
                () -> writer.byTag(1),
                writer::byName);
        for (Runnable eviction : evictions) {
            int old = reader.price(1, "uk");
            on.awaitIdle();
            int written = row.value.incrementAndGet();
            assertThat(reader.price(1, "uk")).isEqualTo(old);

            eviction.run();

            App.eventually(() -> assertThat(reader.price(1, "uk")).isEqualTo(written));
        }
    }
}
