package dev.stampede.behaviour.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.security.core.context.ReactiveSecurityContextHolder.withAuthentication;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.KeyScope;
import dev.stampede.behaviour.keys.EvictorKeysTest.Tenants;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Expressions that mention {@code authentication} or {@code principal}. */
class CurrentUserTest {

    private static final String TENANT = "T(dev.stampede.behaviour.keys.EvictorKeysTest.Tenants).current";

    static class Inbox {
        private final AtomicInteger loads = new AtomicInteger();

        @Coalesced(name = "inbox", key = "authentication.name", ttl = "1m")
        public String byName() {
            return load(SecurityContextHolder.getContext().getAuthentication());
        }

        @Coalesced(key = "principal", ttl = "1m")
        public String byPrincipal() {
            return byName();
        }

        @Coalesced(key = "{principal.username, authentication?.name}", ttl = "1m")
        public CompletableFuture<String> future() {
            return CompletableFuture.completedFuture(byName());
        }

        @Coalesced(key = "authentication.name", ttl = "1m")
        public Mono<String> monoOfThreadsUser() {
            return Mono.just(byName());
        }

        @Coalesced(name = "inbox", key = "authentication.name", ttl = "1m", unless = "principal.username == 'guest'")
        public Mono<String> mono() {
            return ReactiveSecurityContextHolder.getContext()
                    .map(context -> load(context.getAuthentication()))
                    .switchIfEmpty(Mono.fromSupplier(() -> load(null)));
        }

        @Coalesced(key = "principal", ttl = "1m")
        public Flux<String> flux() {
            return mono().flux();
        }

        @CoalescedEvict(name = "inbox", key = "authentication.name")
        public void read() {}

        @CoalescedEvict(name = "inbox", key = "authentication.name")
        public Mono<Void> readReactively() {
            return Mono.empty();
        }

        private String load(Authentication user) {
            return (user == null ? "nobody" : user.getName()) + " " + loads.incrementAndGet();
        }
    }

    static class Folders {
        private final Inbox inbox = new Inbox();

        @Coalesced(key = "{#ids, authentication.name}", ttl = "1m")
        public Mono<Map<Long, String>> folders(@Each List<Long> ids) {
            return inbox.mono().map(text -> Map.of(ids.get(0), text));
        }
    }

    static class TenantInKey {
        @Coalesced(key = "{authentication.name, " + TENANT + "}", ttl = "1m")
        public Mono<String> inbox() {
            return Mono.just(Tenants.getCurrent());
        }
    }

    static class TenantInCondition {
        @Coalesced(key = "authentication.name", condition = TENANT + " == 'default'", ttl = "1m")
        public Flux<String> inbox() {
            return Flux.just(Tenants.getCurrent());
        }
    }

    static class TenantInScope {
        @Coalesced(key = "authentication.name", ttl = "1m")
        public Mono<String> inbox() {
            return Mono.just(Tenants.getCurrent());
        }
    }

    @AfterEach
    void signOut() {
        SecurityContextHolder.clearContext();
        Tenants.NAME.remove();
    }

    @Test
    @UsesRedis
    void eachUserHasAnEntryOfTheirOwn() {
        try (RedisServer redis = RedisServer.start();
                App app = App.with(Inbox.class)
                        .redis(redis)
                        .properties("stampede.redis.timeout=10s")
                        .start()) {
            Inbox inbox = app.bean(Inbox.class);
            for (Supplier<String> method : List.<Supplier<String>>of(
                    inbox::byName,
                    inbox::byPrincipal,
                    () -> inbox.future().join(),
                    () -> inbox.monoOfThreadsUser().block())) {
                signIn("ann");
                String anns = method.get();
                signIn("bob");
                assertThat(method.get()).startsWith("bob");
                signIn("ann");
                assertThat(method.get()).startsWith("ann").isEqualTo(anns);
            }
        }
    }

    @Test
    void aCallWithoutAUserRunsAlone() {
        try (App app = App.with(Inbox.class).start()) {
            Inbox inbox = app.bean(Inbox.class);

            assertThat(List.of(inbox.byName(), inbox.byName(), inbox.byPrincipal(), inbox.byPrincipal()))
                    .containsExactly("nobody 1", "nobody 2", "nobody 3", "nobody 4");
            assertThat(inbox.mono().repeat(1).collectList().block()).containsExactly("nobody 5", "nobody 6");
        }
    }

    @Test
    void aPublisherTakesTheUserOfEachSubscriberRatherThanTheThreads() {
        try (App app = App.with(Inbox.class).start()) {
            Inbox inbox = app.bean(Inbox.class);
            Mono<String> mono = inbox.mono();
            signIn("eve");
            Flux<String> flux = inbox.flux();

            for (int round = 0; round < 2; round++) {
                assertThat(List.of(as("ann", mono), as("bob", mono), as("ann", flux.next()), as("bob", flux.next())))
                        .containsExactly("ann 1", "bob 2", "ann 3", "bob 4");
            }
            assertThat(List.of(as("guest", mono), as("guest", mono))).containsExactly("guest 5", "guest 6");
        }
    }

    @Test
    void aReactiveBatchTakesItsSubscribersUser() {
        try (App app = App.with(Folders.class).start()) {
            Mono<String> folder = app.bean(Folders.class).folders(List.of(7L)).map(found -> found.get(7L));

            assertThat(List.of(as("ann", folder), as("bob", folder), as("ann", folder)))
                    .containsExactly("ann 1", "bob 2", "ann 1");
        }
    }

    @Test
    void aMonoThatIsSubscribedOnAnotherThreadKeepsItsCallersUser() {
        try (App app = App.with(Inbox.class).start()) {
            signIn("ann");
            Mono<String> mono = app.bean(Inbox.class).monoOfThreadsUser();
            signIn("bob");

            assertThat(mono.subscribeOn(Schedulers.boundedElastic()).block()).startsWith("ann");
        }
    }

    @Test
    void aPublisherThatNeedsBothItsSubscribersUserAndItsCallersThreadStopsStartUp() {
        for (Class<?> bean : List.of(TenantInKey.class, TenantInCondition.class)) {
            assertThatThrownBy(() -> App.with(bean).start().close())
                    .rootCause()
                    .hasMessageContainingAll(bean.getSimpleName() + ".inbox", "subscriber", "KeyScope");
        }
    }

    @Test
    void aPublisherKeepsItsCallersScopeBesideItsSubscribersUser() {
        try (App app = App.with(TenantInScope.class)
                .bean("scope", (KeyScope) Tenants::getCurrent)
                .start()) {
            Tenants.NAME.set("t1");
            Mono<String> first = app.bean(TenantInScope.class).inbox();
            Tenants.NAME.set("t2");
            Mono<String> second = app.bean(TenantInScope.class).inbox();

            assertThat(List.of(as("ann", first), as("ann", second))).containsExactly("t1", "t2");
        }
    }

    @Test
    void anEvictorReachesOnlyItsUsersEntry() {
        try (App app = App.with(Inbox.class).start()) {
            Inbox inbox = app.bean(Inbox.class);
            Supplier<List<String>> both = () -> List.of(as("ann", inbox.mono()), as("bob", inbox.mono()));
            assertThat(both.get()).containsExactly("ann 1", "bob 2");

            signIn("ann");
            inbox.read();
            assertThat(both.get()).containsExactly("ann 3", "bob 2");

            as("bob", inbox.readReactively());
            assertThat(both.get()).containsExactly("ann 3", "bob 4");
        }
    }

    private static <T> T as(String name, Mono<T> call) {
        return call.contextWrite(withAuthentication(user(name))).block();
    }

    private static void signIn(String name) {
        SecurityContextHolder.getContext().setAuthentication(user(name));
    }

    private static Authentication user(String name) {
        UserDetails user = User.withUsername(name).password("").roles("USER").build();
        return UsernamePasswordAuthenticationToken.authenticated(user, null, user.getAuthorities());
    }
}
