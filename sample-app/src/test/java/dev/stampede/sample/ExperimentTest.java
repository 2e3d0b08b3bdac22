package dev.stampede.sample;

import static dev.stampede.sample.Instance.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.sample.shop.ShopRepository;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ExperimentTest {

    @AutoClose
    private static final Instance shop =
            new Instance("spring.datasource.hikari.maximum-pool-size=2", "logging.level.dev.stampede.sample=error");

    @Test
    void everyUnprotectedCallerQueriesAndOneCoalescedCallerDoes() {
        shop.get("/trending").ok();
        long before = shop.trendingQueries();

        assertThat(release(6).status()).isEqualTo(202);
        JsonNode run = finished();

        assertThat(run.get("unprotected").findValuesAsString("queried"))
                .hasSize(6)
                .containsOnly("true");
        assertThat(run.get("coalesced").findValuesAsString("queried"))
                .hasSize(6)
                .containsOnlyOnce("true");
        assertThat(run.findValues("failure")).hasSize(12).allMatch(JsonNode::isNull);
        assertThat(run.get("unprotected").findValues("connectionWaitMillis"))
                .as("six callers queue for two connections")
                .anyMatch(wait -> wait.asDouble() > 10);
        assertThat(shop.trendingQueries() - before)
                .as("a warm-up and both herds")
                .isEqualTo(1 + 6 + 1);
    }

    @Test
    void aRepeatedQueryIsRealWork() {
        ShopRepository repository = shop.bean(ShopRepository.class);
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();

        // H2 works on the caller's thread, and would reuse a result as soon as a connection is used again.
        for (int query = 0; query < 3; query++) {
            long before = threads.getCurrentThreadCpuTime();
            repository.trending();
            assertThat(Duration.ofNanos(threads.getCurrentThreadCpuTime() - before))
                    .isGreaterThan(Duration.ofMillis(10));
        }
    }

    @Test
    void aSecondRunIsRefusedUntilTheFirstEnds() throws SQLException {
        shop.withPoolExhausted(() -> {
            assertThat(release(2).json().get("running").asBoolean()).isTrue();
            assertThat(release(3).problem(409)).contains("already running");
        });
        assertThat(finished().get("coalesced")).hasSize(2);

        assertThat(release(3).status()).isEqualTo(202);
        assertThat(finished().get("coalesced")).hasSize(3);
    }

    @Test
    void failedCallsAreReportedAndTheRunEnds() {
        shop.database().sql("alter table sale rename to hidden").update();
        try {
            release(2);
            assertThat(finished().findValuesAsString("failure"))
                    .hasSize(4)
                    .containsOnly("the query threw BadSqlGrammarException");
        } finally {
            shop.database().sql("alter table hidden rename to sale").update();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1, size must be greater than or equal to 2",
        "201, size must be less than or equal to 200",
        "null, size must not be null",
        "true, size has a value of the wrong type"
    })
    void theSizeIsBounded(String size, String explanation) {
        assertThat(release(size).problem(400)).isEqualTo(explanation);
    }

    private static Instance.Reply release(Object size) {
        return shop.send("POST", "/herd", "{\"size\":" + size + "}");
    }

    private static JsonNode finished() {
        return await().until(
                        () -> shop.get("/herd").ok(), run -> !run.get("running").asBoolean());
    }
}
