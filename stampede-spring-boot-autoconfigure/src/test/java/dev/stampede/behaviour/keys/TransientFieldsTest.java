package dev.stampede.behaviour.keys;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.Each;
import dev.stampede.KeyScope;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import dev.stampede.testing.Warnings;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every field of an argument tells calls apart, transient ones too. */
class TransientFieldsTest {

    static final class Query {
        final String text = String.valueOf("tea");
        final transient Object tenant;

        Query(Object tenant) {
            this.tenant = tenant;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Query query && text.equals(query.text) && Objects.equals(tenant, query.tenant);
        }

        @Override
        public int hashCode() {
            return Objects.hash(text, tenant);
        }
    }

    /** Either of its transient fields is enough for its {@code equals}. */
    static final class Name {
        int version;
        final transient String given;
        transient String folded;

        Name(String given) {
            this.given = given;
        }

        String folded() {
            if (folded == null) {
                folded = given.toLowerCase(Locale.ROOT);
            }
            return folded;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Name name && folded().equals(name.folded());
        }

        @Override
        public int hashCode() {
            return folded().hashCode();
        }
    }

    static final class TenantIds extends ArrayList<Long> {
        final transient String tenant;

        TenantIds(String tenant) {
            super(List.of(1L));
            this.tenant = tenant;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof TenantIds ids && tenant.equals(ids.tenant) && super.equals(ids);
        }

        @Override
        public int hashCode() {
            return tenant.hashCode();
        }
    }

    /** Has no {@code equals}. */
    static final class Search {
        final String text = String.valueOf("tea");
        final transient String tenant;

        Search(String tenant) {
            this.tenant = tenant;
        }
    }

    /** Equals any list with its elements. */
    static final class PagedIds extends AbstractList<Long> {
        final String cursor;

        PagedIds(String cursor) {
            this.cursor = cursor;
        }

        @Override
        public Long get(int index) {
            return 1L;
        }

        @Override
        public int size() {
            return 1;
        }
    }

    static class Tickets {
        @Coalesced(name = "tickets", ttl = "1h")
        public UUID ticket(Object argument) {
            return UUID.randomUUID();
        }

        @Coalesced(ttl = "1h")
        public Map<Query, String> forFirst(@Each List<Query> queries) {
            return Map.of(queries.get(0), "found");
        }
    }

    private final App.Builder application = App.with(Tickets.class);

    @Test
    void argumentsThatDifferInATransientFieldGetTheirOwnResults() {
        List<Function<String, Object>> kinds = List.of(
                Query::new,
                Name::new,
                TenantIds::new,
                Search::new,
                tenant -> Optional.of(new Query(tenant)),
                tenant -> Set.of(new Query(tenant), new Query("z")),
                tenant -> new Query(new Query(tenant)));
        try (App app = application.start()) {
            Tickets tickets = app.bean(Tickets.class);
            for (Function<String, Object> kind : kinds) {
                assertThat(tickets.ticket(kind.apply("a")))
                        .isNotEqualTo(tickets.ticket(kind.apply("b")))
                        .isEqualTo(tickets.ticket(kind.apply("a")));
            }
        }
    }

    @Test
    void aCollectionWithAPlainFieldRunsUncached() {
        try (App app = application.start();
                Warnings warnings = new Warnings()) {
            Tickets tickets = app.bean(Tickets.class);

            assertThat(tickets.ticket(new PagedIds("a"))).isNotEqualTo(tickets.ticket(new PagedIds("a")));
            assertThat(warnings.about("a collection with fields of its own")).hasSize(1);
        }
    }

    @Test
    void anEvictionReachesEveryValueOfATransientField() {
        try (App app = application.start()) {
            List<UUID> first = ticketsOfTwoTenants(app);
            UUID other = app.bean(Tickets.class).ticket(1);

            app.stampede().evict("tickets", new Query("c"));

            assertThat(ticketsOfTwoTenants(app)).doesNotContainAnyElementsOf(first);
            assertThat(app.bean(Tickets.class).ticket(1)).isEqualTo(other);
        }
    }

    @Test
    @UsesRedis
    void theyShareTheDigestThatEvictionsName() {
        try (RedisServer redis = RedisServer.start();
                App app = application
                        .redis(redis)
                        .properties("stampede.redis.timeout=20s")
                        .start()) {
            app.awaitRedis();
            for (List<?> alike :
                    List.of(List.of(new Query("a"), new Query(null)), List.of(new TenantIds("a"), List.of(1)))) {
                List<String> hashes = new ArrayList<>();
                for (Object argument : alike) {
                    app.bean(Tickets.class).ticket(argument);
                    app.awaitIdle();
                    hashes.addAll(redis.strings("KEYS", "stampede:test:tickets:*"));
                    hashes.forEach(hash -> redis.command("DEL", hash));
                }
                assertThat(hashes).hasSize(2).containsOnly(hashes.get(0));
            }
        }
    }

    @Test
    @UsesRedis
    void eachIsAHitOnAnotherInstanceUntilAnyOfThemIsEvicted() {
        try (RedisServer redis = RedisServer.start()) {
            application.redis(redis).properties("stampede.redis.timeout=20s");
            try (App a = application.start();
                    App b = application.start()) {
                List<UUID> first = ticketsOfTwoTenants(a);
                a.awaitIdle();
                assertThat(ticketsOfTwoTenants(b)).doesNotHaveDuplicates().isEqualTo(first);

                a.stampede().evict("tickets", new Query("a"));

                eventually(() -> assertThat(ticketsOfTwoTenants(b)).doesNotContainAnyElementsOf(first));
            }
        }
    }

    @Test
    void aFieldThatGivesNoKeyRunsTheMethod() {
        Supplier<String> tenant = () -> "a";
        try (App app = application.start()) {
            Tickets tickets = app.bean(Tickets.class);

            assertThat(tickets.ticket(new Query(tenant))).isNotEqualTo(tickets.ticket(new Query(tenant)));
        }
    }

    @Test
    void oneIdOfABatchIsNotGivenTheResultOfAnother() {
        try (App app = application.start()) {
            assertThat(app.bean(Tickets.class).forFirst(List.of(new Query("a"), new Query("b"))))
                    .containsOnlyKeys(new Query("a"));
        }
    }

    @Test
    void scopesThatAreUnequalByATransientFieldGetTheirOwnResults() {
        AtomicReference<Object> scope = new AtomicReference<>(new Query("a"));
        try (App app = application.bean("scope", (KeyScope) scope::get).start()) {
            UUID first = app.bean(Tickets.class).ticket(1);
            scope.set(new Query("b"));

            assertThat(app.bean(Tickets.class).ticket(1)).isNotEqualTo(first);
        }
    }

    private static List<UUID> ticketsOfTwoTenants(App app) {
        return Stream.of("a", "b")
                .map(tenant -> app.bean(Tickets.class).ticket(new Query(tenant)))
                .toList();
    }
}
