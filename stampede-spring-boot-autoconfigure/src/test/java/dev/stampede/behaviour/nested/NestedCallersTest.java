package dev.stampede.behaviour.nested;

import static dev.stampede.behaviour.nested.PagesAndParts.as;
import static dev.stampede.behaviour.nested.PagesAndParts.page;
import static dev.stampede.testing.Tenancy.TENANT;
import static dev.stampede.testing.Tenancy.in;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.security.core.context.ReactiveSecurityContextHolder.withAuthentication;

import dev.stampede.behaviour.nested.PagesAndParts.Loads;
import dev.stampede.behaviour.nested.PagesAndParts.Member;
import dev.stampede.behaviour.nested.PagesAndParts.Pages;
import dev.stampede.behaviour.nested.PagesAndParts.Parts;
import dev.stampede.testing.App;
import dev.stampede.testing.CallShape;
import dev.stampede.testing.Calls;
import dev.stampede.testing.Tenancy;
import dev.stampede.testing.Warnings;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.security.authentication.TestingAuthenticationToken;
import reactor.core.publisher.Mono;

/** A result that is built from one user's or one tenant's part reaches nobody else. */
class NestedCallersTest {

    @EnableCaching
    static class SpringsPages {
        @Cacheable(cacheNames = "offers", key = "#id")
        public String page(long id, Supplier<String> body) {
            return body.get();
        }

        @Cacheable(cacheNames = "greetings", key = "authentication.name")
        public String part(Supplier<String> body) {
            return body.get();
        }
    }

    private final Loads loads = new Loads();
    private final Warnings warnings = new Warnings();
    private final App app = PagesAndParts.with(loads).start();
    private final Parts parts = app.bean(Parts.class);
    private final Pages pages = app.bean(Pages.class);

    @AfterEach
    void stop() {
        warnings.close();
        app.close();
    }

    @ParameterizedTest
    @EnumSource
    void eachUserGetsTheirOwnPageWhichHitsAndIsEvictedWithThePlainKey(CallShape way) {
        Function<String, String> read = user -> as(user, () -> page(app, way, 1, () -> parts.myPrice(1)));
        for (String user : List.of("alice", "bob", "alice", "bob", "alice")) {
            assertThat(read.apply(user)).isEqualTo("price of " + user);
        }
        assertThat(loads.of("page")).as("the first result is not stored").isEqualTo(3);
        assertThat(warnings.about("kept apart by authentication.name"))
                .singleElement()
                .asString()
                .contains(way == CallShape.HANDLE ? "'pages'" : "Pages.", "Parts.myPrice(long)")
                .doesNotContain("alice");

        app.stampede().evict("pages", 1);
        var unused = List.of(read.apply("alice"), read.apply("bob"));
        assertThat(loads.of("page")).isEqualTo(5);
    }

    @ParameterizedTest
    @EnumSource
    void eachTenantGetsTheirOwnPageAndSoDoesACallerWithoutATenant(CallShape way) {
        for (String tenant : new String[] {"acme", "globex", null, "acme", "globex", null, "acme"}) {
            assertThat(in(tenant, () -> page(app, way, 1, () -> parts.product(1, () -> "of " + TENANT.get()))))
                    .isEqualTo("of " + tenant);
        }
        assertThat(loads.of("page")).isEqualTo(4);
        assertThat(warnings.about("kept apart by scope")).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void aWaiterDoesNotGetTheLeadersPage(CallShape way) {
        assertThat(bobWaitsForAlice(way, () -> parts.myPrice(1))).containsExactly("price of alice", "price of bob");
    }

    @ParameterizedTest
    @EnumSource
    void aWaiterOfAnotherTenantDoesNotGetTheLeadersPage(CallShape way) {
        Supplier<String> part = () -> parts.product(1, () -> "of " + TENANT.get());
        assertThat(leaderAndWaiter(call -> in("acme", call), call -> in("globex", call), way, part))
                .containsExactly("of acme", "of globex");
    }

    @Test
    void aWaiterDoesNotGetTheLeadersFailure() {
        Supplier<String> part = () -> parts.ofUser(() -> {
            if (parts.myPrice(1).endsWith("alice")) {
                throw new IllegalStateException("alice is banned");
            }
            return "welcome";
        });
        assertThat(bobWaitsForAlice(CallShape.BLOCKING, part)).containsExactly("failed", "welcome");
    }

    private List<String> bobWaitsForAlice(CallShape way, Supplier<String> part) {
        return leaderAndWaiter(call -> as("alice", call), call -> as("bob", call), way, part);
    }

    private List<String> leaderAndWaiter(
            Function<Supplier<String>, String> asLeader,
            Function<Supplier<String>, String> asWaiter,
            CallShape way,
            Supplier<String> part) {
        CompletableFuture<CompletableFuture<String>> waiter = new CompletableFuture<>();
        CompletableFuture<String> leader = Calls.async(() -> asLeader.apply(() -> page(app, way, 1, () -> {
            waiter.complete(Calls.async(() -> asWaiter.apply(() -> page(app, way, 1, part))));
            app.awaitWaiters("pages", 1);
            return part.get();
        })));
        return List.of(
                leader.exceptionally(failure -> "failed").join(), waiter.join().join());
    }

    @Test
    void theUserIsInheritedAtAnyDepthAndFromHits() {
        Supplier<String> section = () -> parts.section(() -> parts.myPrice(1));
        List.of("alice", "alice", "bob").forEach(user -> as(user, section));
        for (String user : List.of("alice", "bob", "alice")) {
            assertThat(as(user, () -> pages.blocking(1, section))).isEqualTo("price of " + user);
        }
        assertThat(loads.of("section")).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBatchHandsOnTheUserInItsKey(boolean isHit) {
        assertEachGetsTheirOwnPage(
                PagesAndParts::as,
                isHit,
                user -> parts.myPrices(Set.of(1L, 2L), user).get(1L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFluxHandsOnTheUserInItsKey(boolean isHit) {
        assertEachGetsTheirOwnPage(
                PagesAndParts::as, isHit, user -> parts.myPriceStream(1, user).blockLast());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHandleHandsOnItsTenant(boolean isHit) {
        assertEachGetsTheirOwnPage(Tenancy::in, isHit, tenant -> parts.catalogueByHandle(1, () -> tenant));
    }

    @ParameterizedTest
    @EnumSource
    void aPartOfAnyShapeHandsOnTheUserThatItInherited(CallShape way) {
        Supplier<String> part = () -> page(app, way, 1, () -> parts.myPrice(1));
        as("alice", part);
        as("alice", part);
        // Alice's part is now a hit, and Bob's has to be loaded.
        for (String user : List.of("alice", "bob", "alice", "bob")) {
            assertThat(as(user, () -> parts.section(part))).isEqualTo("price of " + user);
        }
        assertThat(loads.of("page")).isEqualTo(3);
        assertThat(loads.of("section")).isEqualTo(3);
    }

    /** The part gives the name of the user or tenant for whom it was loaded. */
    private void assertEachGetsTheirOwnPage(
            BiFunction<String, Supplier<String>, String> asCaller, boolean isHit, Function<String, String> part) {
        if (isHit) {
            for (String caller : List.of("first", "second")) {
                assertThat(asCaller.apply(caller, () -> part.apply(caller))).isEqualTo(caller);
            }
        }
        for (String caller : List.of("first", "second", "first", "second", "first")) {
            assertThat(asCaller.apply(caller, () -> pages.blocking(1, () -> part.apply(isHit ? "not a hit" : caller))))
                    .isEqualTo(caller);
        }
        assertThat(loads.of("page")).as("the first result is not stored").isEqualTo(3);
    }

    @Test
    void aPartWhoseCacheIsSwitchedOffHandsOnTheUserAndTheTenantToo() {
        try (App uncached = PagesAndParts.with(loads)
                .properties("stampede.caches.prices.enabled=false", "stampede.caches.products.enabled=false")
                .start()) {
            Parts own = uncached.bean(Parts.class);
            Supplier<String> body = () -> own.myPrice(1) + own.product(1, () -> " at " + TENANT.get());
            for (String tenant : List.of("acme", "globex", "acme")) {
                for (String user : List.of("alice", "bob")) {
                    assertThat(in(tenant, () -> as(user, () -> page(uncached, CallShape.BLOCKING, 1, body))))
                            .isEqualTo("price of " + user + " at " + tenant);
                }
            }
        }
    }

    @Test
    void followNestedDoesNotTurnThatOff() {
        try (App lagging = PagesAndParts.with(loads)
                .properties("stampede.caches.pages.follow-nested=false")
                .start()) {
            Supplier<String> part = () -> lagging.bean(Parts.class).myPrice(1);
            for (String user : List.of("alice", "bob")) {
                assertThat(as(user, () -> page(lagging, CallShape.BLOCKING, 1, part)))
                        .isEqualTo("price of " + user);
            }
        }
    }

    @Test
    void aKeyThatHoldsTheUserAsAPlainIdGoesOnHitting() {
        for (int i = 0; i < 10; i++) {
            as("alice", () -> pages.blocking(7, () -> parts.myPrice(1)));
            as("bob", () -> pages.blocking(8, () -> parts.myPrice(1)));
        }
        assertThat(loads.of("page")).isEqualTo(3);
    }

    @Test
    void aKeyThatHasTheUserOrTheScopeItselfIsStoredAtOnce() {
        for (int i = 0; i < 3; i++) {
            as("alice", () -> pages.ofUser(() -> parts.myPrice(1)));
            in("acme", () -> pages.ofTenant(() -> parts.product(1, TENANT::get)));
        }
        assertThat(loads.of("page")).isEqualTo(2);
        assertThat(warnings.about("kept apart")).isEmpty();
    }

    @Test
    void aKeyOfTheUsersRolesDoesNotStandForTheUser() {
        for (String user : List.of("alice", "bob", "alice")) {
            assertThat(as(user, () -> pages.ofRoles(() -> parts.myPrice(1)))).isEqualTo("price of " + user);
        }
    }

    @Test
    void pagesAreKeptApartByWhatThePartReadsOfTheUser() {
        for (String company : List.of("acme", "globex", "acme", "globex")) {
            for (String login : List.of("admin", "clerk")) {
                Supplier<String> part = () -> parts.ofCompany(1, () -> company);
                assertThat(as(new Member(company, login), () -> pages.blocking(1, part)))
                        .isEqualTo(company);
            }
        }
        assertThat(loads.of("page")).isEqualTo(3);

        for (int i = 0; i < 2; i++) {
            assertThat(as("anonymous", () -> pages.blocking(1, () -> "public"))).isEqualTo("public");
        }
        assertThat(loads.of("page"))
                .as("a principal without that property hits too")
                .isEqualTo(4);
    }

    @Test
    void aPartThatHandsTheUserToOtherCodeKeepsUsersOfOneNameApart() {
        for (String company : List.of("acme", "globex", "acme", "globex")) {
            Supplier<String> part = () -> parts.ofWholeUser(() -> company);
            assertThat(as(new Member(company, "admin"), () -> pages.blocking(1, part)))
                    .isEqualTo(company);
        }

        assertThat(loads.of("page")).isEqualTo(3);
    }

    @Test
    void aConditionThatReadsTheUserCountsToo() {
        for (String user : List.of("reader", "editor", "reader", "editor")) {
            assertThat(as(user, () -> pages.blocking(1, () -> parts.unlessEditor(() -> user))))
                    .isEqualTo(user);
        }
    }

    @Test
    void methodsWithSpringsAnnotationsInheritAndHandOnTheUser() {
        try (App served = App.with(SpringsPages.class)
                .properties("stampede.spring-cache.enabled=true", "stampede.defaults.ttl=1h")
                .start()) {
            SpringsPages springs = served.bean(SpringsPages.class);
            for (String user : List.of("alice", "bob", "alice", "bob")) {
                assertThat(as(user, () -> springs.page(1, () -> springs.part(() -> user))))
                        .isEqualTo(user);
            }
            assertThat(served.calls("offers", "hit")).isOne();
        }
    }

    @Test
    void aReactivePageIsKeptApartByItsSubscriber() {
        for (String user : List.of("alice", "bob", "alice", "bob")) {
            Mono<String> page = pages.mono(1, () -> parts.ofSubscriber(Mono.just(user)));
            assertThat(page.contextWrite(withAuthentication(new TestingAuthenticationToken(user, "")))
                            .block())
                    .isEqualTo(user);
        }
        assertThat(loads.of("page")).isEqualTo(3);
    }
}
