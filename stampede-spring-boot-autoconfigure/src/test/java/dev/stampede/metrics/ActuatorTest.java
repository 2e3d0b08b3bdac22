package dev.stampede.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.CacheHandle;
import dev.stampede.Stampede;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ActuatorTest {

    private static Server server;
    private static Measured measured;

    @BeforeAll
    static void start() {
        server = Server.start(
                Measured.class,
                "management.endpoint.stampede.access=unrestricted",
                "stampede.defaults.timeout=9s",
                "stampede.caches.products.ttl=2h",
                "stampede.caches.later.enabled=false");
        measured = server.bean(Measured.class);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void theEndpointListsEveryNameAndRedis() {
        JsonNode report = server.json("stampede");

        assertThat(report.get("names").propertyNames()).contains("later", "products", "measured.run");
        assertThat(report.at("/redis/state").asString()).isEqualTo("disabled");
        assertThat(report.at("/names/later/methods/0/notices/0").asString()).contains("disabled");
    }

    @Test
    void aNameShowsItsMethodsWithTheirEffectiveSettings() {
        JsonNode name = server.json("stampede/products");

        assertThat(name.get("maxMemory").asLong()).isEqualTo(64 << 20);
        assertThat(name.at("/methods/0/method").asString()).contains("Measured.product");
        assertThat(name.at("/methods/0/settings")).isEqualTo(JsonMapper.shared().readTree("""
                {"ttl": "PT2H", "jitter": "7%", "emptyTtl": "PT5S", "staleWhileRevalidate": "PT0S",
                 "staleIfError": "PT0S", "staleOn": ["java.lang.Exception"], "timeout": "PT9S",
                 "refreshAhead": true, "backgroundRefresh": true, "copy": true, "distributed": true,
                 "followNested": true, "replicaLag": "PT0S", "verify": "0%"}
                """));
    }

    @Test
    void theEndpointAndTheMetricsShowTheSameCounts() {
        for (long id : new long[] {1, 1, 1, 0}) {
            measured.run(id, () -> "value");
        }

        JsonNode counts = server.json("stampede/measured.run").get("counts");
        assertThat(counts.get("calls")).hasToString("{\"hit\":2,\"joined\":0,\"stale\":0,\"miss\":1,\"bypass\":1}");
        assertThat(counts.get("entries").asLong()).isOne();
        assertThat(measured("stampede.calls?tag=name:measured.run")).isEqualTo(4);
        assertThat(measured("stampede.calls?tag=name:measured.run&tag=result:hit"))
                .isEqualTo(2);
        assertThat(measured("stampede.memory?tag=name:measured.run"))
                .isPositive()
                .isEqualTo(counts.get("memory").asLong());
    }

    @Test
    void deleteEvictsOneKeyOrTheWholeName() {
        int first = measured.product(1);
        int second = measured.product(2);

        assertThat(server.status("DELETE", "stampede/products?key=1")).isEqualTo(204);
        assertThat(measured.product(1)).isNotEqualTo(first);
        assertThat(measured.product(2)).isEqualTo(second);

        assertThat(server.status("DELETE", "stampede/products")).isEqualTo(204);
        assertThat(measured.product(2)).isNotEqualTo(second);
    }

    @Test
    void deleteEvictsATagAndCountsThat() {
        CacheHandle<Long, String> handle = server.bean(Stampede.class)
                .handle("tagged", Long.class, String.class)
                .ttl(Duration.ofHours(1))
                .tags((key, value) -> List.of("product:" + key))
                .build();
        List.of(1L, 2L).forEach(key -> handle.get(key, id -> "old"));

        assertThat(server.status("DELETE", "stampede")).isEqualTo(400);
        assertThat(server.status("DELETE", "stampede?tag=product:1")).isEqualTo(204);

        assertThat(handle.get(1L, id -> "new")).isEqualTo("new");
        assertThat(handle.get(2L, id -> "new")).isEqualTo("old");
        assertThat(measured("stampede.tags.evictions")).isOne();
    }

    @Test
    void aNameMayHoldDotsSlashesAndSpaces() {
        CacheHandle<String, String> handle = server.bean(Stampede.class)
                .handle("eu/price list.json", String.class, String.class)
                .ttl(Duration.ofHours(1))
                .build();
        handle.get("a, b", key -> "old");

        assertThat(server.json("stampede/eu/price%20list.json")
                        .at("/counts/entries")
                        .asLong())
                .isOne();
        assertThat(server.status("DELETE", "stampede/eu/price%20list.json?key=a,%20b"))
                .isEqualTo(204);
        assertThat(handle.get("a, b", key -> "new")).isEqualTo("new");
    }

    @Test
    void anUnknownNameIsNotFound() {
        assertThat(server.status("GET", "stampede/nothing")).isEqualTo(404);
        assertThat(server.status("DELETE", "stampede/nothing")).isEqualTo(404);
    }

    @Test
    void anUnreadableKeyIsABadRequestAndEvictsNothing() {
        int stored = measured.product(3);

        HttpResponse<String> response = server.send("DELETE", "stampede/products?key=three");

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).contains("cannot be read").doesNotContain("three");
        assertThat(server.status("DELETE", "stampede/products?key=")).isEqualTo(400);
        assertThat(measured.product(3)).isEqualTo(stored);
    }

    @Test
    void byDefaultTheEndpointOnlyReads() {
        try (Server guarded = Server.start(Measured.class)) {
            int stored = guarded.bean(Measured.class).product(1);

            assertThat(guarded.status("GET", "stampede/products")).isEqualTo(200);
            assertThat(guarded.status("DELETE", "stampede/products")).isEqualTo(405);
            assertThat(guarded.bean(Measured.class).product(1)).isEqualTo(stored);
        }
    }

    private static long measured(String meter) {
        return (long)
                server.json("metrics/" + meter).at("/measurements/0/value").asDouble();
    }
}
