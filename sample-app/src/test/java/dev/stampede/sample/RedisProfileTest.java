package dev.stampede.sample;

import static dev.stampede.sample.Instance.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.embedded.RedisServer;
import redis.embedded.core.RedisServerBuilder;
import tools.jackson.databind.JsonNode;

class RedisProfileTest {

    @Test
    void twoInstancesShareOneQueryAndOneEvictionAndOutliveRedis() throws IOException {
        int port = Machine.freePort();
        RedisServerBuilder builder =
                RedisServer.newRedisServer().bind("127.0.0.1").port(port).setting("save \"\"");
        Machine.find("redis-server").ifPresent(program -> builder.executableProvider(program::toFile));
        RedisServer redis = builder.build();
        redis.start();
        try (Instance a = start(port);
                Instance b = start(port)) {
            await().until(() -> a.meter("stampede.redis.up") + b.meter("stampede.redis.up") == 2);

            List<JsonNode> replies = Instance.herd(25, "/trending", a, b);
            assertThat(replies).hasSize(50).containsOnly(replies.get(0));
            assertThat(a.trendingQueries() + b.trendingQueries()).isEqualTo(1);

            // Each instance has its own H2, so the new name can reach B only through Redis.
            b.get("/products/7").ok();
            JsonNode page = b.get("/pages/1").ok();
            JsonNode updated = a.send("PUT", "/products/7", "{\"name\":\"Shared\",\"price\":1}")
                    .ok();
            assertThat(a.get("/products/7").ok()).isEqualTo(updated);
            await().untilAsserted(() -> assertThat(b.get("/products/7").ok()).isEqualTo(updated));
            // B's page shows the product through a nested listing, which only the tag reaches.
            await().atMost(Duration.ofSeconds(20))
                    .untilAsserted(() ->
                            assertThat(b.get("/pages/1").ok().get("computedAt")).isNotEqualTo(page.get("computedAt")));

            redis.stop();
            assertThat(a.get("/products/8").ok().get("name").asString()).isEqualTo("Oak frame");
            assertThat(a.get("/actuator/health").ok().get("status").asString()).isEqualTo("UP");
        } finally {
            redis.stop();
        }
    }

    private static Instance start(int port) {
        return new Instance(
                "spring.profiles.active=redis",
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + port,
                // On a busy machine a slow step would count as an outage, and each instance would load.
                "stampede.redis.timeout=2s",
                "stampede.redis.lease=10s",
                // Each instance has its own database, which shows where a value came from.
                Instance.VERIFY + "0%");
    }
}
