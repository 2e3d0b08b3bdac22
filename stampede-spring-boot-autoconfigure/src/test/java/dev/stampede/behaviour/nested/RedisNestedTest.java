package dev.stampede.behaviour.nested;

import static dev.stampede.behaviour.nested.PagesAndParts.as;
import static dev.stampede.behaviour.nested.PagesAndParts.page;
import static dev.stampede.testing.Tenancy.TENANT;
import static dev.stampede.testing.Tenancy.in;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.nested.PagesAndParts.Link;
import dev.stampede.behaviour.nested.PagesAndParts.Loads;
import dev.stampede.behaviour.nested.PagesAndParts.Parts;
import dev.stampede.behaviour.nested.SharedTagsTest.Editor;
import dev.stampede.testing.App;
import dev.stampede.testing.CallShape;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a result inherits holds on another instance, which has only seen the result in Redis. */
@UsesRedis
class RedisNestedTest {

    private final Loads loads = new Loads();
    private final RedisServer redis = RedisServer.start();
    private final App.Builder builder = PagesAndParts.with(loads)
            .customize(context -> context.registerBean(Editor.class))
            .redis(redis)
            .properties("stampede.redis.timeout=30s", "stampede.caches.quotes.ttl=5m");
    private final App a = builder.start();

    /** The clock of the second instance. */
    private final FakeTime time = new FakeTime();

    private final App b = builder.bean("time", time).start();

    @AfterEach
    void stop() {
        try (redis;
                a;
                b) {
            a.awaitIdle();
        }
    }

    @Test
    void eachUserOfEachTenantGetsTheirOwnPageAndInstancesShareIt() {
        for (CallShape way : CallShape.values()) {
            int before = loads.of("page");
            for (App app : List.of(a, a, b, b)) {
                Parts parts = app.bean(Parts.class);
                for (String tenant : List.of("acme", "globex")) {
                    for (String user : List.of("alice", "bob")) {
                        String page = as(
                                user,
                                () -> in(
                                        tenant,
                                        () -> page(
                                                app, way, 1, () -> parts.product(1, TENANT::get) + parts.myPrice(1))));
                        assertThat(page).as("%s", way).isEqualTo(tenant + "price of " + user);
                    }
                }
                app.awaitIdle();
            }
            assertThat(loads.of("page") - before)
                    .as("one for each caller, and each instance's first, for %s", way)
                    .isEqualTo(6);
        }
    }

    @Test
    void aTagWithoutAScopeIsEvictedOnEveryInstanceAndInRedisAndNoOtherTagIs() {
        assertEvictsTheFirstProductEverywhere(() -> a.stampede().evictTags("product:1"));
    }

    @Test
    void soIsTheTagOfAnUnscopedEvictorThatOneTenantCalls() {
        assertEvictsTheFirstProductEverywhere(() -> in("acme", () -> {
            a.bean(Editor.class).renameEverywhere(1);
            return null;
        }));
    }

    private void assertEvictsTheFirstProductEverywhere(Runnable eviction) {
        Tagged.read(a, "old");
        Tagged.read(b, "old");
        eviction.run();
        try (App fresh = builder.start()) {
            assertThat(Tagged.read(fresh, "new")).isEqualTo(Tagged.FIRST_PRODUCT_EVERYWHERE);
        }
        App.eventually(() -> assertThat(Tagged.read(b, "newer")).isEqualTo(Tagged.FIRST_PRODUCT_EVERYWHERE));
    }

    @Test
    void aSectionFromRedisHandsOnTheTtlOfItsPart() {
        assertPageOnSecondInstanceLivesFiveMinutes(parts -> parts.quote(1, () -> "first"));
    }

    @Test
    void aSectionFromRedisHandsOnTheDeadlineOfItsPart() {
        assertPageOnSecondInstanceLivesFiveMinutes(parts -> parts.link(
                        () -> new Link("first", Instant.now().plusSeconds(300)))
                .url());
    }

    private void assertPageOnSecondInstanceLivesFiveMinutes(Function<Parts, String> part) {
        a.bean(Parts.class).section(() -> part.apply(a.bean(Parts.class)));
        a.awaitIdle();
        assertThat(page(b, CallShape.BLOCKING, 1, () -> b.bean(Parts.class).section(() -> "not from Redis")))
                .isEqualTo("first");
        b.awaitIdle();

        // Redis has its own clock, so it still has the page when the local entry has expired.
        time.advance(Duration.ofMinutes(4));
        page(b, CallShape.BLOCKING, 1, () -> "second");
        assertThat(b.meters("pages").calls("hit", "local")).isOne();
        time.advance(Duration.ofMinutes(1));
        page(b, CallShape.BLOCKING, 1, () -> "second");
        assertThat(b.meters("pages").calls("hit", "local")).isOne();
    }
}
