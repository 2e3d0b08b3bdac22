package dev.stampede.behaviour.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.testing.App;
import dev.stampede.testing.FakeTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class BatchTest {

    /** Knows every id but the negative ones. */
    static class Rows {
        final List<List<Long>> queries = new ArrayList<>();
        UnaryOperator<List<Product>> answer = UnaryOperator.identity();

        List<Product> find(Collection<Long> ids, String prefix) {
            queries.add(new ArrayList<>(ids));
            return answer.apply(ids.stream()
                    .filter(id -> id != null && id >= 0)
                    .sorted()
                    .map(id -> new Product(id, prefix + id))
                    .toList());
        }

        Map<Long, String> names(Collection<Long> ids, String prefix) {
            Map<Long, String> names = new HashMap<>();
            find(ids, prefix).forEach(product -> names.put(product.id(), product.name()));
            return names;
        }
    }

    static class Products {
        private final Rows rows;

        Products(Rows rows) {
            this.rows = rows;
        }

        @Coalesced(name = "products", ttl = "60s", emptyTtl = "5s", staleIfError = "1m")
        public Map<Long, String> map(@Each List<Long> ids) {
            Map<Long, String> names = rows.names(ids, "p");
            ids.clear();
            return names;
        }

        @Coalesced(name = "products", ttl = "60s")
        public List<Product> list(@Each(resultKey = "id") Collection<Long> ids) {
            return rows.find(ids, "p");
        }

        @Coalesced(name = "products", ttl = "60s", staleWhileRevalidate = "1m")
        public CompletableFuture<List<Product>> future(@Each(resultKey = "id") Set<Long> ids) {
            return CompletableFuture.completedFuture(rows.find(ids, "p"));
        }

        @Coalesced(name = "products", ttl = "60s")
        public Mono<Map<Long, String>> mono(@Each Set<Long> ids) {
            return Mono.just(rows.names(ids, "p"));
        }

        @Coalesced(name = "products", ttl = "60s")
        public Flux<Product> flux(@Each(resultKey = "id") List<Long> ids) {
            return Flux.fromIterable(rows.find(ids, "p"));
        }

        @Coalesced(name = "products", ttl = "60s")
        public String one(long id) {
            return rows.names(List.of(id), "one").get(id);
        }

        @Coalesced(name = "translated", ttl = "60s")
        public Map<Long, String> translated(String language, @Each List<Long> ids) {
            return rows.names(ids, language);
        }

        @Coalesced(
                name = "choosy",
                key = "#ids",
                condition = "#ids < 100",
                unless = "#result == 'p2' || #ids == 3",
                ttl = "60s")
        public Map<Long, String> choosy(@Each List<Long> ids, String trace) {
            return rows.names(ids, "p");
        }

        @CoalescedEvict(name = "products", condition = "#ids != 3")
        public void delete(@Each Collection<Long> ids) {
            ids.clear();
        }

        @CoalescedEvict(name = "translated", key = "{#language, #changed.id}")
        public void save(@Each List<Product> changed, String language) {}
    }

    private final Rows rows = new Rows();
    private final FakeTime time = new FakeTime();
    private final App app =
            App.with(Products.class).bean("rows", rows).bean("time", time).start();
    private final Products products = app.bean(Products.class);

    @AfterEach
    void close() {
        app.close();
    }

    @Test
    void onlyTheIdsThatAreNotStoredAreLoadedAndEachCountsAsACall() {
        products.map(ids(1, 2));

        assertThat(products.map(ids(4, 2, 3, 1)))
                .containsExactly(entry(4L, "p4"), entry(2L, "p2"), entry(3L, "p3"), entry(1L, "p1"));
        assertThat(rows.queries).containsExactly(ids(1, 2), ids(4, 3));
        assertThat(app.calls("products", "miss")).isEqualTo(4);
        assertThat(app.calls("products", "hit")).isEqualTo(2);
    }

    @Test
    void everyShapeFollowsTheRequestWithoutDuplicatesOrMissingIds() {
        List<Long> ids = ids(3, -1, 1, 3, 2);
        Set<Long> set = new LinkedHashSet<>(ids);
        for (int pass = 0; pass < 2; pass++) {
            assertThat(products.map(ids).keySet()).containsExactly(3L, 1L, 2L);
            assertThat(products.list(ids)).map(Product::id).containsExactly(3L, 1L, 2L);
            assertThat(products.future(set).join()).map(Product::id).containsExactly(3L, 1L, 2L);
            assertThat(products.mono(set).block().keySet()).containsExactly(3L, 1L, 2L);
            assertThat(products.flux(ids).toIterable()).map(Product::id).containsExactly(3L, 1L, 2L);
        }
        assertThat(rows.queries).hasSize(5).containsOnly(ids(3, -1, 1, 2));
        assertThat(ids).as("the caller's list").isEqualTo(ids(3, -1, 1, 3, 2));
    }

    @Test
    void anEmptyRequestRunsNothing() {
        assertThat(products.map(List.of())).isEmpty();
        assertThat(products.list(Set.of())).isEmpty();
        assertThat(products.future(Set.of()).join()).isEmpty();
        assertThat(products.mono(Set.of()).block()).isEmpty();
        assertThat(products.flux(List.of()).toIterable()).isEmpty();
        assertThat(rows.queries).isEmpty();
    }

    @Test
    void nullIsAnIdLikeAnyOther() {
        List<Long> ids = Arrays.asList(null, 1L, null);

        assertThat(products.map(ids)).containsExactly(entry(1L, "p1"));
        assertThat(products.map(ids)).containsExactly(entry(1L, "p1"));
        assertThat(products.flux(ids).toIterable()).hasSize(1);
        assertThat(rows.queries).hasSize(2).containsOnly(Arrays.asList(null, 1L));
    }

    @Test
    void aMissingIdIsRememberedForEmptyTtl() {
        products.map(ids(1, -1));
        time.advance(Duration.ofSeconds(4));
        products.map(ids(1, -1));
        time.advance(Duration.ofSeconds(2));
        products.map(ids(1, -1));

        assertThat(rows.queries).containsExactly(ids(1, -1), ids(-1));
    }

    @Test
    void unaskedIdsAndNullsAreNeitherReturnedNorStored() {
        rows.answer = found -> Arrays.asList(new Product(2, "unasked"), null, found.get(0), new Product(2, "again"));
        assertThat(products.list(ids(1))).containsExactly(new Product(1, "p1"));

        rows.answer = UnaryOperator.identity();
        assertThat(products.list(ids(2))).containsExactly(new Product(2, "p2"));
    }

    @Test
    void aNullResultMeansThatAllAreMissing() {
        rows.answer = found -> null;

        assertThat(products.list(ids(1, 2))).isEmpty();
    }

    @Test
    void twoResultsForOneIdAreReturnedButNotStored() {
        rows.answer = found -> List.of(found.get(0), found.get(0));
        assertThat(products.list(ids(1))).hasSize(1);

        rows.answer = found -> List.of(found.get(0), new Product(2, "other"));
        assertThat(products.list(ids(2))).containsExactly(new Product(2, "p2"), new Product(2, "other"));

        rows.answer = UnaryOperator.identity();
        assertThat(products.list(ids(2))).containsExactly(new Product(2, "p2"));
    }

    @Test
    void aResultUnderAnotherSpellingOfItsIdIsReturnedButNotStored() {
        rows.answer = found -> List.of(new Product(10, "found for 1"));
        assertThat(products.list(ids(1))).containsExactly(new Product(10, "found for 1"));

        rows.answer = UnaryOperator.identity();
        assertThat(products.list(ids(1))).containsExactly(new Product(1, "p1"));
    }

    @Test
    void theOtherArgumentsArePartOfEachKey() {
        products.translated("en", ids(1, 2));
        assertThat(products.translated("de", ids(1, 2)).values()).containsExactly("de1", "de2");

        products.save(List.of(new Product(2, "renamed")), "en");
        app.stampede().evict("translated", "de", 1);

        assertThat(products.translated("en", ids(1, 2)).values()).containsExactly("en1", "en2");
        assertThat(products.translated("de", ids(1, 2)).values()).containsExactly("de1", "de2");
        assertThat(rows.queries).containsExactly(ids(1, 2), ids(1, 2), ids(2), ids(1));
    }

    @Test
    void keyConditionAndUnlessApplyToEachIdInOneLoad() {
        products.choosy(ids(1, 2, 3, 100), "first");

        assertThat(products.choosy(ids(100, 1, 2, 3), "second").values()).containsExactly("p100", "p1", "p2", "p3");
        assertThat(rows.queries).containsExactly(ids(1, 2, 3, 100), ids(100, 2, 3));
        assertThat(app.calls("choosy", "bypass")).isEqualTo(2);
    }

    @Test
    void aFailureIsCoveredOnlyIfEveryIdThatItHitHasAStaleValue() {
        products.map(ids(1, 2));
        time.advance(Duration.ofSeconds(61));
        products.map(ids(3));
        rows.answer = found -> {
            throw new ArithmeticException();
        };

        assertThat(products.map(ids(1, 3)).values()).containsExactly("p1", "p3");
        assertThatThrownBy(() -> products.map(ids(2, 3, 4))).isInstanceOf(ArithmeticException.class);
        assertThat(rows.queries).containsExactly(ids(1, 2), ids(3), ids(1), ids(2, 4));
    }

    @Test
    void staleIdsAreRefreshedTogetherInTheBackground() {
        products.future(Set.of(1L, 2L)).join();
        time.advance(Duration.ofSeconds(61));
        rows.answer = found ->
                found.stream().map(product -> new Product(product.id(), "new")).toList();

        assertThat(products.future(new LinkedHashSet<>(ids(2, 1))).join())
                .map(Product::name)
                .containsExactly("p2", "p1");
        app.awaitIdle();

        assertThat(products.future(Set.of(1L, 2L)).join()).map(Product::name).containsExactly("new", "new");
        assertThat(rows.queries).hasSize(2).endsWith(ids(2, 1));
    }

    @Test
    void aMethodForOneIdKeepsItsOwnEntriesAndSharesTheEvictions() {
        products.map(ids(1, 2, 3, 4));
        assertThat(products.one(1)).isEqualTo("one1");

        products.delete(ids(1, 2, 3));
        products.map(ids(1, 2, 3, 4));
        products.one(1);

        assertThat(rows.queries).containsExactly(ids(1, 2, 3, 4), ids(1), ids(1, 2), ids(1));
    }

    private static List<Long> ids(long... ids) {
        return new ArrayList<>(Arrays.stream(ids).boxed().toList());
    }
}
