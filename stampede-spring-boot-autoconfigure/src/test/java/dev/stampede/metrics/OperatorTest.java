package dev.stampede.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.KeyScope;
import dev.stampede.Stampede;
import dev.stampede.TimeSource;
import dev.stampede.testing.FakeTime;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What an operator can evict and inspect in an application whose tenants are numbers. */
class OperatorTest {

    private static final ThreadLocal<Long> TENANT = new ThreadLocal<>();
    private static final FakeTime TIME = new FakeTime();

    @Import(Catalogue.class)
    static class Tenants {
        @Bean
        KeyScope tenant() {
            return TENANT::get;
        }

        @Bean
        TimeSource time() {
            return TIME;
        }
    }

    static class Catalogue {
        private final AtomicInteger loads = new AtomicInteger();

        @Coalesced(name = "items", ttl = "1h", tags = "'item:' + #id")
        public int item(long id) {
            return loads.incrementAndGet();
        }

        @Coalesced(name = "rates", ttl = "1h", tags = "'rate:' + #id", scoped = false)
        public String rate(long id) {
            return "secret";
        }

        @Coalesced(
                name = "pages",
                key = "#a + ':' + #b",
                ttl = "60s",
                staleIfError = "1m",
                tags = "pages",
                scoped = false)
        public String page(String a, String b, Supplier<String> parts) {
            return parts.get();
        }
    }

    @AutoClose
    private static final Server server = Server.start(
            Tenants.class,
            "management.endpoint.stampede.access=unrestricted",
            "stampede.caches.remote.evict-only=true");

    private final Catalogue catalogue = server.bean(Catalogue.class);
    private List<Integer> stored;

    @BeforeEach
    void storeTwoItemsOfTwoTenants() {
        server.bean(Stampede.class).clear();
        stored = items();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            stampede/items?key=1&scope=7 | true  | false | false | false
            stampede?tag=item:2&scope=8  | false | false | false | true
            stampede?tag=item:1          | true  | false | true  | false
            stampede?tag=nonsense        | false | false | false | false
            stampede/items               | true  | true  | true  | true
            """)
    void deleteEvictsNoMoreThanItNames(String request, boolean a, boolean b, boolean c, boolean d) {
        assertThat(server.status("DELETE", request)).isEqualTo(204);

        assertThat(items()).map(load -> !stored.contains(load)).containsExactly(a, b, c, d);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            stampede/items?key=1                 | Add the parameter scope
            stampede/items?scope=7               | cannot be evicted in one scope
            stampede/items?key=1&scope=acme      | cannot be read as Long
            stampede/remote?key=1&scope=7        | Only the application that reads
            stampede/items?id=1                  | The parameters are [key, scope]
            stampede/items?tag=item:1            | The parameters are [key, scope]
            stampede/items?key=1&key=2&scope=7   | each once at most
            stampede?tag=item:1&tenant=7         | The parameters are [tag, scope]
            """)
    void aDeleteThatIsInDoubtIsRefusedAndEvictsNothing(String request, String reason) {
        HttpResponse<String> response = server.send("DELETE", request);

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).contains(reason);
        assertThat(items()).isEqualTo(stored);
    }

    @Test
    void getShowsWhetherThisInstanceHasAKeysEntry() {
        assertThat(entries("items?key=1&scope=7")).hasSize(1);
        assertThat(entries("items?key=1&scope=9")).isEmpty();
        assertThat(entries("items?key=3&scope=7")).isEmpty();
        assertThat(server.status("GET", "stampede/items?key=1")).isEqualTo(400);

        server.bean(Stampede.class).inScope(7L).evictTags("item:1");

        assertThat(entries("items?key=1&scope=7")).isEmpty();
    }

    @Test
    void getShowsAgeDeadlinesTagsAndPartsAndNoValue() {
        catalogue.page("a:b", "c", () -> catalogue.rate(1) + catalogue.rate(2));
        TIME.advance(Duration.ofSeconds(70));

        assertThat(entries("pages?key=a:b:c"))
                .containsExactly(JsonMapper.shared().readTree("""
                {"method": "OperatorTest.Catalogue.page(String, String, Supplier)", "ageMillis": 70000,
                 "refreshInMillis": -10000, "expiresInMillis": -10000, "staleForMillis": -10000,
                 "fallbackForMillis": 50000, "tags": 3, "parts": 2}
                """));
    }

    private static JsonNode entries(String request) {
        return server.json("stampede/" + request).get("entries");
    }

    /** Returns the numbers of the loads of items 1 and 2, for the tenants 7 and 8. */
    private List<Integer> items() {
        return List.of(item(7, 1), item(7, 2), item(8, 1), item(8, 2));
    }

    private int item(long tenant, long id) {
        TENANT.set(tenant);
        try {
            return catalogue.item(id);
        } finally {
            TENANT.remove();
        }
    }
}
