package dev.stampede.sample;

import static dev.stampede.sample.Instance.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class RebuildProfileTest {

    private static final String PROFILE = "spring.profiles.active=rebuild";

    @Test
    void aRankingThatIsStillFreshIsReplacedOnSchedule() {
        try (Instance shop = new Instance(PROFILE, "shop.rebuild-every=200ms", "stampede.caches.trending.ttl=1h")) {
            await().until(() -> shop.trendingQueries() > 0);
            long id = shop.get("/trending").ok().at("/products/0/id").asLong();

            shop.database()
                    .sql("update product set name = 'Rebuilt' where id = ?")
                    .param(id)
                    .update();

            await().untilAsserted(() -> assertThat(shop.get("/trending").text()).contains("Rebuilt"));
        }
    }

    @Test
    void anExpiredRankingIsServedWhileTheDatabaseIsBusy() throws SQLException {
        try (Instance shop = new Instance(PROFILE, "shop.rebuild-every=1h", "stampede.caches.trending.ttl=1ms")) {
            await().until(() -> shop.meter("stampede.entries?tag=name:trending") == 1);

            shop.withPoolExhausted(() -> await().untilAsserted(() -> {
                assertThat(shop.get("/trending").ok().get("products")).hasSize(10);
                assertThat(shop.meter("stampede.calls?tag=name:trending&tag=result:stale"))
                        .isPositive();
                assertThat(shop.trendingQueries()).isEqualTo(1);
            }));

            await().until(() -> shop.trendingQueries() == 2);
        }
    }
}
