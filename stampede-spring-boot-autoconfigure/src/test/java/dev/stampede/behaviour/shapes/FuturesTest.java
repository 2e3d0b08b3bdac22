package dev.stampede.behaviour.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.StampedeException;
import dev.stampede.behaviour.shapes.Site.Tier;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.UsesRedis;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.MDC;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import reactor.core.publisher.Mono;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FuturesTest {

    static class Products {
        private final Database database;

        Products(Database database) {
            this.database = database;
        }

        @Coalesced(name = "names", ttl = "60s")
        public CompletableFuture<String> name(long id) {
            return database.query(id).thenApply(name -> name);
        }

        @Coalesced(name = "names", ttl = "60s")
        public Mono<String> mono(long id) {
            return Mono.fromFuture(database.query(id));
        }

        @Coalesced(ttl = "60s", emptyTtl = "2s")
        public CompletableFuture<Optional<String>> optional(long id) {
            return database.query(id).thenApply(Optional::ofNullable);
        }

        @Coalesced(ttl = "60s")
        public CompletableFuture<List<String>> echo(List<String> words) {
            return CompletableFuture.completedFuture(new ArrayList<>(words));
        }

        @Coalesced(ttl = "60s")
        public CompletableFuture<String> broken(boolean throwing) throws IOException {
            if (throwing) {
                throw new IOException();
            }
            return null;
        }
    }

    private static Site site(Tier tier) {
        return new Site(tier, App.with(Products.class));
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "REDIS"})
    @UsesRedis
    void whatOneCallerDoesToItsFutureReachesNoOther(Tier tier) {
        try (Site site = site(tier)) {
            Products products = site.a.bean(Products.class);
            CompletableFuture<String> cancels = products.name(1);
            CompletableFuture<String> load = site.database.load(1, 1);
            CompletableFuture<String> timesOut = products.name(1);
            CompletableFuture<String> makesUp = products.name(1);
            CompletableFuture<String> stays = products.name(1);

            cancels.cancel(true);
            makesUp.complete("made up");
            assertThat(failure(timesOut.orTimeout(1, TimeUnit.MILLISECONDS))).isInstanceOf(TimeoutException.class);
            load.complete("lamp");

            assertThat(stays.join()).isEqualTo("lamp");
            products.name(1).obtrudeValue("made up");
            assertThat(products.name(1)).isCompletedWithValue("lamp");
            assertThat(site.database.loads(1)).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "REDIS"})
    @UsesRedis
    void aCallbackSeesItsOwnCallersUserAndMdcAndNeverTheLeaders(Tier tier) {
        try (Site site = site(tier)) {
            Products products = site.a.bean(Products.class);
            List<Supplier<CompletableFuture<String>>> shapes = List.of(
                    () -> products.name(1).thenApply(name -> context()),
                    () -> products.mono(1).map(name -> context()).toFuture());
            int loads = 0;
            for (Supplier<CompletableFuture<String>> call : shapes) {
                CompletableFuture<String> leader = as("admin", call);
                CompletableFuture<String> load = site.database.load(1, ++loads);
                CompletableFuture<String> waiter = as("guest", call);
                CompletableFuture<String> anonymous = call.get();

                assertThat(as("admin", () -> load.complete("lamp"))).isTrue();

                assertThat(leader.join()).isEqualTo("admin admin");
                assertThat(waiter.join()).isEqualTo("guest guest");
                assertThat(anonymous.join()).isEqualTo("null null");
            }
        }
    }

    @Test
    void aCallbackThatBlocksHoldsUpNoOtherCaller() {
        try (Site site = site(Tier.LOCAL)) {
            Products products = site.a.bean(Products.class);
            CompletableFuture<String> third = new CompletableFuture<>();
            CompletableFuture<String> first = products.name(1).thenApply(name -> third.join());
            CompletableFuture<String> second = products.name(1).thenApply(name -> third.join());
            CompletableFuture<Boolean> released = products.name(1).thenApply(third::complete);

            site.database.load(1, 1).complete("lamp");

            assertThat(List.of(first.join(), second.join(), released.join())).containsExactly("lamp", "lamp", true);
        }
    }

    @Test
    void aFutureHoldsTheMethodsFailureUnwrappedEvenIfItWasThrown() throws IOException {
        try (Site site = site(Tier.LOCAL)) {
            Products products = site.a.bean(Products.class);
            List<CompletableFuture<String>> calls = List.of(products.name(1), products.name(1));
            IOException failure = new IOException();

            site.database.load(1, 1).completeExceptionally(failure);

            assertThat(calls).allSatisfy(call -> assertThat(failure(call)).isSameAs(failure));
            assertThat(failure(products.broken(true))).isExactlyInstanceOf(IOException.class);
            assertThat(failure(products.broken(false)))
                    .isInstanceOf(StampedeException.class)
                    .hasMessageContaining("returned null in place of a future");
        }
    }

    @Test
    void anEmptyOptionalInAFutureLivesForEmptyTtl() {
        try (Site site = site(Tier.LOCAL)) {
            Products products = site.a.bean(Products.class);
            CompletableFuture<Optional<String>> first = products.optional(1);
            site.database.load(1, 1).complete(null);
            assertThat(first.join()).isEmpty();
            assertThat(products.optional(1)).isCompletedWithValue(Optional.empty());

            site.time.advance(Duration.ofSeconds(3));

            assertThat(products.optional(1)).isNotDone();
            assertThat(site.database.loads(1)).isEqualTo(2);
        }
    }

    @Test
    @UsesRedis
    void aMethodThatStartsLateGetsTheArgumentsAsTheyWere() {
        try (Site site = site(Tier.REDIS)) {
            Products products = site.a.bean(Products.class);
            List<String> words = new ArrayList<>(List.of("a"));

            site.redis.pause();
            CompletableFuture<List<String>> call = products.echo(words);
            words.add("b");
            site.redis.resume();

            assertThat(call.join()).containsExactly("a");
            call.join().clear();
            assertThat(site.b.bean(Products.class).echo(List.of("a")).join()).containsExactly("a");
            assertThat(products.echo(List.of("a")).join()).containsExactly("a");
        }
    }

    private static Throwable failure(CompletableFuture<?> future) {
        return future.handle((value, failure) -> failure).join();
    }

    private static String context() {
        Authentication user = SecurityContextHolder.getContext().getAuthentication();
        return (user == null ? null : user.getName()) + " " + MDC.get("user");
    }

    private static <T> T as(String user, Supplier<T> call) {
        return Calls.async(() -> {
                    SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(user, ""));
                    MDC.put("user", user);
                    return call.get();
                })
                .join();
    }
}
