package dev.stampede.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.Each;
import dev.stampede.Stampede;
import dev.stampede.core.Engine;
import dev.stampede.testing.App;
import dev.stampede.testing.FakeTime;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/** The call log and the meters give the same answer to "why was this not a hit?". */
class MissReasonsTest {

    static class Products {

        @Coalesced(name = "products", ttl = "1m", tags = "'product:' + #id", condition = "#id != 'skip'")
        public String product(String id) {
            return id;
        }

        @Coalesced(name = "batch", ttl = "1m")
        public Map<String, String> products(@Each List<String> ids) {
            return ids.stream().collect(Collectors.toMap(id -> id, id -> id));
        }

        @Coalesced("live")
        public String live() {
            return "";
        }

        @Coalesced(name = "odd", ttl = "1m")
        public Object odd(Object key) {
            return new Thread();
        }

        @Coalesced(name = "off", ttl = "1m")
        public String off() {
            return "";
        }

        @Coalesced(name = "pages", key = "'page'", ttl = "1m")
        public String page(Supplier<String> part) {
            return part.get();
        }
    }

    private final Logger logger = Logger.getLogger("dev.stampede.calls");
    private final List<String> lines = new CopyOnWriteArrayList<>();
    private final Handler handler = new StreamHandler() {
        @Override
        public synchronized void publish(LogRecord record) {
            lines.add(record.getMessage());
        }
    };
    private final FakeTime time = new FakeTime();
    private final MeterRegistry registry = new SimpleMeterRegistry();

    @AutoClose
    private final App app = App.with(Products.class)
            .bean("time", time)
            .bean("registry", registry)
            .properties("stampede.caches.off.enabled=false")
            .start();

    private final Products products = app.bean(Products.class);

    @BeforeEach
    void listen() {
        logger.setLevel(Level.FINE);
        logger.addHandler(handler);
    }

    @AfterEach
    void stopListening() {
        logger.setLevel(null);
        logger.removeHandler(handler);
    }

    @Test
    void eachCallSaysHowItEndedAndWhy() {
        Stampede stampede = app.stampede();
        Runnable read = () -> products.product("secret");
        expect("miss (absent)", read);
        expect("hit (local)", read);
        stampede.evict("products", "secret");
        expect("miss (evicted-key)", read);
        stampede.evictTags("product:secret");
        expect("miss (evicted-tag)", read);
        stampede.evictAll("products");
        expect("miss (evicted-name)", read);
        time.advance(Duration.ofMinutes(1));
        expect("miss (expired)", read);
        expect("miss (refresh)", () -> stampede.refresh(() -> products.product("secret")));
        expect("bypass (condition)", () -> products.product("skip"));
        expect("bypass (transaction)", () -> inTransaction(() -> products.product("new")));
        expect("miss (no-ttl)", products::live);
        expect("bypass (disabled)", products::off);
        expect("bypass (no-key)", () -> products.odd(new Thread()));
        products.odd(1);
        expect("bypass (not-shareable)", () -> products.odd(1));

        Runnable page = () -> products.page(() -> products.product("secret"));
        page.run();
        stampede.evict("products", "secret");
        read.run();
        page.run();
        assertThat(lines).last().isEqualTo("MissReasonsTest.Products.page(Supplier): miss (evicted-part)");
        assertThat(lines).noneMatch(line -> line.contains("secret"));
    }

    @Test
    void aBatchWritesOneLine() {
        products.products(List.of("a", "b"));
        expect("2 x hit (local), 1 x miss (absent)", () -> products.products(List.of("a", "b", "c")));
    }

    @Test
    void theMetersAndTheEndpointCountByReason() {
        logger.setLevel(Level.INFO);
        List.of("a", "a", "b", "skip").forEach(products::product);

        assertThat(lines).isEmpty();
        assertThat(registry.get("stampede.misses").functionCounters())
                .map(counter -> counter.getId().getTag("reason") + " " + counter.count())
                .containsExactlyInAnyOrder("absent 2.0", "condition 1.0");
        Report report = Report.of(app.bean(Engine.class));
        assertThat(report.names().get("products").counts().misses()).isEqualTo(Map.of("absent", 2L, "condition", 1L));
        assertThat(report.names().get("live").methods().get(0).notices())
                .singleElement()
                .asString()
                .startsWith("shares running calls only");
    }

    private void expect(String how, Runnable call) {
        int before = lines.size();
        call.run();
        assertThat(lines.subList(before, lines.size()))
                .singleElement()
                .asString()
                .endsWith("): " + how);
    }

    private static void inTransaction(Runnable work) {
        DataSource connections = new DriverManagerDataSource("jdbc:h2:mem:");
        new TransactionTemplate(new DataSourceTransactionManager(connections))
                .executeWithoutResult(status -> work.run());
    }
}
