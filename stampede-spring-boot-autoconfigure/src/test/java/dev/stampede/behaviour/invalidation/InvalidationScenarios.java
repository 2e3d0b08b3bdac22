package dev.stampede.behaviour.invalidation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.behaviour.invalidation.Catalogue.Database;
import dev.stampede.behaviour.invalidation.Catalogue.Listings;
import dev.stampede.behaviour.invalidation.Catalogue.Pages;
import dev.stampede.behaviour.invalidation.Catalogue.Product;
import dev.stampede.behaviour.invalidation.Catalogue.Products;
import dev.stampede.behaviour.invalidation.Catalogue.Way;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an eviction reaches. A subclass runs the scenarios in one JVM, or across instances. */
abstract class InvalidationScenarios {

    final Database database = new Database();
    final App.Builder builder = Catalogue.with(database);

    /** Returns a running instance: the same one each time, or a new one. */
    abstract App instance();

    /** Checks something that holds at once in one JVM, and on another instance when its message has arrived. */
    abstract void soon(Runnable assertion);

    @ParameterizedTest
    @EnumSource
    void aPageIsEvictedWithTheProductThatItWasBuiltFromAndOtherPagesStay(Way way) {
        App a = instance();
        App b = instance();
        for (App app : List.of(a, b)) {
            assertThat(app.bean(Pages.class).page(1, way).version()).isZero();
            app.bean(Pages.class).page(22, Way.BLOCKING);
            app.awaitIdle();
        }
        assertThat(database.loads("page 1")).isOne();

        a.bean(Products.class).save(1);

        assertThat(instance().bean(Pages.class).page(1, way).version()).isOne();
        assertThat(a.bean(Pages.class).page(1, way).version()).isOne();
        soon(() -> assertThat(b.bean(Pages.class).page(1, way).version()).isOne());
        b.bean(Pages.class).page(22, Way.BLOCKING);
        assertThat(List.of(database.loads("page 1"), database.loads("listing 1")))
                .containsOnly(2);
        assertThat(database.loads("page 22")).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void aPartThatWasAHitIsFollowedToo(Way way) {
        App a = instance();
        a.bean(Listings.class).listing(1, way);
        a.stampede().evictAll("listings");
        a.bean(Listings.class).listing(1, way);
        App b = instance();
        b.bean(Pages.class).page(1, way);

        b.bean(Products.class).save(1);

        assertThat(b.bean(Pages.class).page(1, way).version()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void aPageWhosePartIsEvictedWhileItIsBuiltIsNotStored(Way way) {
        App a = instance();
        database.afterLoad.put("page 1", () -> Calls.async(() -> save(a, 1)).join());

        assertThat(a.bean(Pages.class).page(1, way).version()).isZero();

        assertThat(instance().bean(Pages.class).page(1, way).version()).isOne();
        assertThat(a.bean(Pages.class).page(1, way).version()).isOne();
    }

    @Test
    void partsAreFollowedThroughCallbacksSchedulersAndExecutors() {
        App a = instance();
        Listings listings = a.bean(Listings.class);
        List<Supplier<Product>> ways = List.of(
                () -> listings.chained(1).join(),
                () -> listings.reactive(1).block(),
                () -> listings.offloaded(1).block(),
                () -> listings.onExecutor(1).join());
        assertThat(ways).map(way -> way.get().version()).containsOnly(0);
        database.write(1);
        assertThat(ways)
                .map(way -> way.get().version())
                .as("without an eviction")
                .containsOnly(0);

        a.stampede().evict("products", 1);

        assertThat(ways).map(way -> way.get().version()).containsOnly(1);
    }

    @Test
    void aNameThatDoesNotFollowNestedCallsKeepsItsResults() {
        builder.properties("stampede.caches.pages.follow-nested=false");
        App a = instance();
        a.bean(Pages.class).page(1, Way.BLOCKING);

        a.bean(Products.class).save(1);

        assertThat(a.bean(Listings.class).listing(1, Way.BLOCKING).version()).isOne();
        assertThat(a.bean(Pages.class).page(1, Way.BLOCKING).version()).isZero();
    }

    @Test
    void ofAHundredPagesOnlyTheOneThatShowsTheProductReloads() {
        App a = instance();
        App b = instance();
        searchAll(a);
        searchAll(b);

        a.bean(Products.class).save(425);

        soon(() ->
                assertThat(b.bean(Products.class).search(42).get(5).version()).isOne());
        searchAll(a);
        searchAll(b);
        assertThat(database.loadsStartingWith("search")).isEqualTo(101);

        b.stampede().evictTags("page:7", "unused");
        searchAll(b);
        assertThat(database.loadsStartingWith("search")).isEqualTo(102);
        b.stampede().evictTags("catalog");
        searchAll(b);
        assertThat(database.loadsStartingWith("search")).isEqualTo(202);
    }

    @Test
    void aResultWhoseOwnTagIsEvictedDuringItsLoadReachesNoLaterCall() {
        App a = instance();
        Products products = a.bean(Products.class);
        CompletableFuture<CompletableFuture<List<Product>>> later = new CompletableFuture<>();
        database.afterLoad.put("search 0", () -> {
            Calls.async(() -> save(a, 3)).join();
            later.complete(Calls.async(() -> products.search(0)));
            a.awaitWaiters("search", 1);
        });

        assertThat(products.search(0).get(3).version()).isZero();

        assertThat(later.join().join().get(3).version()).isOne();
        assertThat(instance().bean(Products.class).search(0).get(3).version()).isOne();
        assertThat(database.loads("search 0")).isEqualTo(2);
    }

    @Test
    void aFailureFromBeforeATagsEvictionReachesNoLaterCall() {
        App a = instance();
        CompletableFuture<CompletableFuture<List<Product>>> later = new CompletableFuture<>();
        database.afterLoad.put("search 0", () -> {
            Calls.async(() -> save(a, 3)).join();
            later.complete(Calls.async(() -> a.bean(Products.class).search(0)));
            a.awaitWaiters("search", 1);
            throw new NoSuchElementException();
        });

        assertThatThrownBy(() -> a.bean(Products.class).search(0)).isInstanceOf(NoSuchElementException.class);

        assertThat(later.join().join().get(3).version()).isOne();
    }

    @Test
    void aFailureFromBeforeAnEvictorsWriteDoesNotReachThatEvictor() {
        App a = instance();
        Products products = a.bean(Products.class);
        CompletableFuture<CompletableFuture<List<Product>>> evictor = new CompletableFuture<>();
        database.afterLoad.put("search 0", () -> {
            evictor.complete(Calls.async(() -> products.saveAndThen(3, () -> products.search(0))));
            a.awaitWaiters("search", 1);
            throw new NoSuchElementException();
        });

        assertThatThrownBy(() -> products.search(0)).isInstanceOf(NoSuchElementException.class);

        assertThat(evictor.join().join().get(3).version()).isOne();
    }

    @Test
    void aShorterKeyEvictsEveryMarket() {
        App a = instance();
        App b = instance();
        List<String> markets = List.of("de", "fr");
        markets.forEach(
                market -> List.of(1, 2).forEach(id -> b.bean(Products.class).price(id, market)));

        a.bean(Products.class).save(1);

        for (String market : markets) {
            assertThat(a.bean(Products.class).price(1, market).version()).isOne();
            soon(() -> assertThat(b.bean(Products.class).price(1, market).version())
                    .isOne());
            a.bean(Products.class).price(2, market);
        }
        assertThat(database.loadsStartingWith("price 2")).isEqualTo(2);

        a.stampede().evict("products", 2, "de");
        markets.forEach(market -> a.bean(Products.class).price(2, market));
        assertThat(List.of(database.loads("price 2 de"), database.loads("price 2 fr")))
                .containsExactly(2, 1);
    }

    @Test
    void clearEvictsEveryName() {
        App a = instance();
        App b = instance();
        b.bean(Products.class).product(1);
        b.bean(Products.class).search(0);
        database.write(1);

        a.stampede().clear();

        soon(() -> assertThat(b.bean(Products.class).product(1).version()).isOne());
        soon(() -> assertThat(b.bean(Products.class).search(0).get(1).version()).isOne());
    }

    @ParameterizedTest
    @ValueSource(ints = {9_000, 10_000, 50_000})
    void aResultWithVeryManyTagsIsStoredAndEvictedByAny(int tags) {
        App a = instance();
        App b = instance();
        a.bean(Products.class).everything(tags);
        a.stampede().evict("products", 1);
        b.bean(Products.class).everything(tags);
        assertThat(database.loads("everything " + tags)).isOne();

        a.bean(Products.class).save(tags - 1);

        soon(() -> assertThat(
                        b.bean(Products.class).everything(tags).get(tags - 1).version())
                .isOne());
    }

    @Test
    void aResultWithVeryManyPartsIsStoredAndEvictedByAny() {
        App a = instance();
        a.bean(Listings.class).wide(12_000);
        a.stampede().evictTags("catalog");
        a.bean(Listings.class).wide(12_000);
        assertThat(database.loads("wide 12000")).isOne();

        a.bean(Products.class).save(11_999);

        assertThat(a.bean(Listings.class).wide(12_000).get(11_999).version()).isOne();
    }

    @Test
    void nestingAHundredDeepIsFollowedToTheEnd() {
        App a = instance();
        App b = instance();
        a.bean(Pages.class).nested(100);
        b.bean(Pages.class).nested(100);
        assertThat(database.loadsStartingWith("nested")).isEqualTo(101);

        a.bean(Products.class).save(1);

        soon(() -> assertThat(b.bean(Pages.class).nested(100).version()).isOne());
    }

    private static boolean save(App app, long id) {
        app.bean(Products.class).save(id);
        return true;
    }

    private static void searchAll(App app) {
        IntStream.range(0, 100).forEach(app.bean(Products.class)::search);
    }
}
