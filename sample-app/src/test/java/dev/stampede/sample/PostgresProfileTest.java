package dev.stampede.sample;

import static dev.stampede.sample.Instance.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import tools.jackson.databind.JsonNode;

@Tag("tools")
class PostgresProfileTest {

    @Test
    void theShopWorksAndARestartKeepsItsChanges() throws Exception {
        try (Postgres postgres = new Postgres()) {
            JsonNode updated;
            try (Instance shop = start(postgres)) {
                List<JsonNode> replies = Instance.herd(30, "/trending", shop);
                assertThat(replies).containsOnly(replies.get(0));
                assertThat(replies.get(0).get("products")).hasSize(10);
                assertThat(shop.trendingQueries()).isEqualTo(1);

                assertThat(shop.get("/products?ids=2,999,1").ok().findValuesAsString("name"))
                        .containsExactly("Oak bowl", "Oak lamp");
                assertThat(shop.get("/pages/1").ok().findValuesAsString("id")).containsExactly("1", "5", "6", "7", "8");
                updated = shop.send("PUT", "/products/1", "{\"name\":\"Kept\",\"price\":5}")
                        .ok();
                assertThat(shop.get("/products?ids=1").ok()).containsExactly(updated);
            }
            try (Instance shop = start(postgres)) {
                assertThat(shop.get("/products/1").ok()).isEqualTo(updated);
            }
        }
    }

    @Test
    void instancesThatStartTogetherTakeTurnsToSeed() throws Exception {
        try (Postgres postgres = new Postgres();
                Connection connection = DriverManager.getConnection(postgres.url(), "shop", "")) {
            JdbcClient sql = JdbcClient.create(new SingleConnectionDataSource(connection, true));
            // Holding the seed's lock lines both instances up in front of an empty database.
            sql.sql("select pg_advisory_lock(hashtext('shop.sql'))").query().singleRow();
            CompletableFuture<Instance> first = startBlocked(postgres, sql, 1);
            CompletableFuture<Instance> second = startBlocked(postgres, sql, 2);
            sql.sql("select pg_advisory_unlock_all()").query().singleRow();

            try (Instance a = first.join();
                    Instance b = second.join()) {
                assertThat(sql.sql("select count(*) from product")
                                .query(Long.class)
                                .single())
                        .isEqualTo(100);
                assertThat(sql.sql("select count(*) from sale")
                                .query(Long.class)
                                .single())
                        .isEqualTo(14_000);
                assertThat(a.get("/trending").ok().get("products"))
                        .isEqualTo(b.get("/trending").ok().get("products"));
            }
        }
    }

    private static CompletableFuture<Instance> startBlocked(Postgres postgres, JdbcClient sql, int waiting) {
        var starting = CompletableFuture.supplyAsync(() -> start(postgres), task -> new Thread(task).start());
        await().until(() -> sql.sql("select count(*) from pg_locks where not granted")
                        .query(Long.class)
                        .single()
                == waiting);
        return starting;
    }

    private static Instance start(Postgres postgres) {
        return new Instance("spring.profiles.active=postgres", "spring.datasource.url=" + postgres.url());
    }
}
