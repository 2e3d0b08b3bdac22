package dev.stampede.sample;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Stampede;
import dev.stampede.StampedeException;
import dev.stampede.sample.shop.Shop;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The shop under its default profile. Each test that changes a product has its own. */
class ShopTest {

    @AutoClose
    private static final Instance shop = new Instance();

    /** For the tests which show that a hit does not reach the database. */
    @AutoClose
    private static final Instance unverified = new Instance(Instance.VERIFY + "0%");

    @Test
    void aHerdOfRequestsRunsTheTrendingQueryOnce() {
        shop.bean(Stampede.class).evictAll("trending");
        long before = shop.trendingQueries();

        List<JsonNode> replies = Instance.herd(50, "/trending", shop);

        assertThat(shop.trendingQueries() - before).isEqualTo(1);
        assertThat(replies).hasSize(50).containsOnly(replies.get(0));
        assertThat(replies.get(0).findValues("score").stream()
                        .map(JsonNode::asLong)
                        .toList())
                .hasSize(10)
                .isSortedAccordingTo(Comparator.reverseOrder());
    }

    @Test
    void aStoredProductNeedsNoConnection() throws SQLException {
        JsonNode product = unverified.get("/products/1").ok();

        assertThat(product).hasToString("{\"id\":1,\"name\":\"Oak lamp\",\"price\":9.99}");
        unverified.withPoolExhausted(
                () -> assertThat(unverified.get("/products/1").ok()).isEqualTo(product));
    }

    @Test
    void aBatchFollowsTheRequestWithoutRepeatedOrUnknownIds() {
        assertThat(shop.get("/products?ids=4,2,999,4,3").ok().findValuesAsString("id"))
                .containsExactly("4", "2", "3");
        assertThat(shop.get("/products?ids=998").ok()).isEmpty();
    }

    @Test
    void aBatchLoadsOnlyTheIdsThatAreNotStored() {
        unverified.get("/products?ids=21").ok();
        unverified
                .database()
                .sql("update product set name = 'Changed' where id in (21, 22)")
                .update();

        assertThat(unverified.get("/products?ids=21,22").ok().findValuesAsString("name"))
                .containsExactly("Slate lamp", "Changed");
    }

    @Test
    void aBatchHoldsAHundredIdsAtMost() {
        String hundred =
                IntStream.rangeClosed(1001, 1100).mapToObj(String::valueOf).collect(joining(","));

        assertThat(shop.get("/products?ids=" + hundred).ok()).isEmpty();
        assertThat(shop.get("/products?ids=1," + hundred).problem(400)).isEqualTo("ids size must be between 1 and 100");
    }

    @Test
    void anUpdateShowsAtOnceWhereverTheProductWasStored() {
        long id = shop.get("/trending").ok().at("/products/0/id").asLong();
        shop.get("/products/" + id).ok();
        shop.get("/products?ids=" + id).ok();

        JsonNode updated = shop.send("PUT", "/products/" + id, "{\"name\":\"Renamed\",\"price\":12.5}")
                .ok();

        assertThat(updated.get("name").asString()).isEqualTo("Renamed");
        assertThat(updated.get("price").asDouble()).isEqualTo(12.5);
        assertThat(shop.get("/products/" + id).ok()).isEqualTo(updated);
        assertThat(shop.get("/products?ids=" + id).ok()).containsExactly(updated);
        assertThat(shop.get("/trending").ok().at("/products/0/name").asString()).isEqualTo("Renamed");
    }

    @Test
    void anUpdateReloadsOnlyTheListingAndThePagesThatShowTheProduct() {
        List<String> paths = List.of(
                "/listings/11", "/listings/12", "/listings/13", "/pages/41", "/pages/45", "/pages/46", "/pages/49");
        Map<String, JsonNode> before = paths.stream()
                .collect(toMap(path -> path, path -> shop.get(path).ok()));
        assertThat(before.get("/listings/12").findValuesAsString("id")).containsExactly("45", "46", "47", "48");

        shop.send("PUT", "/products/45", "{\"name\":\"Edited\",\"price\":1}").ok();

        // Page 41 shows listing 12. An unchanged computedAt means that the method has not run again.
        assertThat(paths)
                .filteredOn(path -> !shop.get(path).ok().equals(before.get(path)))
                .containsExactly("/listings/12", "/pages/41", "/pages/45")
                .allMatch(path -> shop.get(path).text().contains("Edited"));
    }

    @Test
    void anUpdateOfAnUnrankedProductKeepsTheRanking() {
        shop.bean(Stampede.class).evictAll("trending");
        JsonNode ranking = shop.get("/trending").ok();
        int unranked = IntStream.rangeClosed(60, 70)
                .filter(id -> !ranking.findValuesAsString("id").contains(String.valueOf(id)))
                .findFirst()
                .orElseThrow();

        shop.send("PUT", "/products/" + unranked, "{\"name\":\"Edited\",\"price\":1}")
                .ok();

        assertThat(shop.get("/trending").ok()).isEqualTo(ranking);
    }

    @Test
    void aPatchChangesOnlyWhatItGives() {
        shop.send("PATCH", "/products/81", "{\"name\":\"Patched\"}").ok();
        shop.send("PATCH", "/products/81", "{\"price\":2.5}").ok();

        assertThat(shop.get("/products/81").ok()).hasToString("{\"id\":81,\"name\":\"Patched\",\"price\":2.5}");
    }

    @Test
    void strictVerificationFailsAHitAfterAWriteThatEvictsNothing() {
        shop.get("/products/82").ok();
        shop.send("POST", "/products/82/unannounced-rise", "").ok();

        assertThatThrownBy(() -> shop.bean(Shop.class).product(82))
                .isInstanceOf(StampedeException.class)
                .hasMessageContainingAll("Shop.product", "price");
    }

    @Test
    void aListingPastTheEndIsEmpty() {
        assertThat(shop.get("/listings/2147483647").ok().get("products")).isEmpty();
        assertThat(shop.get("/pages/100").ok().get("more")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET | /products/999      | ''                              | 404 | There is no product 999
            GET | /products/lamp     | ''                              | 400 | Failed to convert 'id'
            GET | /products          | ''                              | 400 | parameter 'ids' is not present
            GET | /products?ids=     | ''                              | 400 | ids size must be between 1 and 100
            GET | /products?ids=1,,2 | ''                              | 400 | ids must not have a gap
            GET | /products?ids=1,x  | ''                              | 400 | Failed to convert 'ids'
            GET | /listings/0        | ''                              | 400 | number must be greater than 0
            GET | /pages/999         | ''                              | 404 | There is no product 999
            PUT | /products/999      | {"name":"a","price":1}          | 404 | There is no product 999
            PUT | /products/1        | {"name":" "}                    | 400 | name must not be blank; price must not be null
            PUT | /products/1        | {"name":"a\\u0000","price":1}   | 400 | name must not contain control characters
            PUT | /products/1        | {"name":"a","price":-1}         | 400 | price must be greater than or equal to 0
            PUT | /products/1        | {"name":"a","price":1.001}      | 400 | price numeric value out of bounds
            PUT | /products/1        | {"name":"a","price":100000000}  | 400 | price numeric value out of bounds
            PUT | /products/1        | {"name":"a","price":"cheap"}    | 400 | price has a value of the wrong type
            PUT | /products/1        | {"name":                        | 400 | The body must be a JSON object
            PUT | /products/1        | ''                              | 400 | The body must be a JSON object
            """)
    void aBadRequestIsExplained(String method, String path, String body, int status, String explanation) {
        assertThat(shop.send(method, path, body).problem(status)).contains(explanation);
    }

    @Test
    void healthIsUpWithoutRedis() {
        assertThat(shop.get("/actuator/health").ok().get("status").asString()).isEqualTo("UP");
    }

    @Test
    void theStampedeEndpointListsTheNamesAndCannotEvict() {
        assertThat(shop.get("/actuator/stampede").ok().toString()).contains("trending", "products");
        assertThat(shop.send("DELETE", "/actuator/stampede/trending", "").status())
                .isIn(404, 405);
    }

    @Test
    void prometheusGetsTheMetersOfStampedeAndOfThePool() {
        assertThat(shop.get("/actuator/prometheus").text())
                .containsPattern("stampede_calls_total\\{.*name=\"trending\"")
                .containsPattern("hikaricp_connections_max\\{.*} 10");
    }

    @Test
    void thePageAndItsFilesAreServed() {
        assertThat(shop.get("/").text()).contains("Release the herd", "page.js", "page.css");
        assertThat(shop.get("/page.js").status()).isEqualTo(200);
        assertThat(shop.get("/page.css").status()).isEqualTo(200);
    }
}
