package dev.stampede.behaviour.invalidation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Stampede;
import dev.stampede.behaviour.invalidation.Catalogue.Pages;
import dev.stampede.behaviour.invalidation.Catalogue.Product;
import dev.stampede.behaviour.invalidation.Catalogue.Products;
import dev.stampede.behaviour.invalidation.Catalogue.Way;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.LongRun;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LocalInvalidationTest extends InvalidationScenarios {

    private final FakeTime time = new FakeTime();

    @AutoClose
    private App app;

    @Override
    App instance() {
        if (app == null) {
            app = builder.bean("time", time).start();
        }
        return app;
    }

    @Override
    void soon(Runnable assertion) {
        assertion.run();
    }

    @Test
    @LongRun
    void aMillionEvictionsLeaveOtherEntriesValidAndEvictedOnesGone() {
        Products products = instance().bean(Products.class);
        products.product(1);
        products.product(2);
        products.search(1);
        products.save(2);

        Stampede stampede = app.stampede();
        for (long id = 100; id < 1_000_100; id++) {
            stampede.evict("products", id);
        }

        products.product(1);
        products.search(1);
        assertThat(List.of(database.loads("product 1"), database.loads("search 1")))
                .containsOnly(1);
        assertThat(products.product(2).version()).isOne();
    }

    @Test
    void whatIsLoadedSoonAfterAnEvictionLivesOnlyUntilTheReplicaHasCaughtUp() {
        builder.properties("stampede.caches.products.replica-lag=2s");
        Pages pages = instance().bean(Pages.class);
        app.stampede().evict("products", 1);
        time.advance(Duration.ofMillis(500));
        assertThat(pages.page(1, Way.BLOCKING).version()).isZero();
        pages.page(2, Way.BLOCKING);
        database.write(1);

        time.advance(Duration.ofMillis(1400));
        assertThat(pages.page(1, Way.BLOCKING).version()).isZero();
        time.advance(Duration.ofMillis(100));
        assertThat(pages.page(1, Way.BLOCKING).version()).isOne();

        time.advance(Duration.ofMinutes(30));
        pages.page(1, Way.BLOCKING);
        pages.page(2, Way.BLOCKING);
        assertThat(List.of(database.loads("page 1"), database.loads("page 2"))).containsExactly(2, 1);
    }

    @Test
    void aLoadThatOutlastsTheReplicaLagGivesNothingToAPageThatBeganAfterIt() {
        builder.properties("stampede.caches.products.replica-lag=2s");
        Pages pages = instance().bean(Pages.class);
        CompletableFuture<CompletableFuture<Product>> page = new CompletableFuture<>();
        database.afterLoad.put("product 1", () -> {
            database.write(1);
            time.advance(Duration.ofSeconds(3));
            page.complete(Calls.async(() -> pages.page(1, Way.BLOCKING)));
            app.awaitWaiters("products", 1);
        });
        app.stampede().evict("products", 1);

        assertThat(app.bean(Products.class).product(1).version()).isZero();

        assertThat(page.join().join().version()).isOne();
    }
}
