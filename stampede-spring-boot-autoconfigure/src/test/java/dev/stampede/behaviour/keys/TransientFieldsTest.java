package dev.stampede.behaviour.keys;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.Each;
import dev.stampede.KeyScope;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.value.key.Keys;
import java.time.DayOfWeek;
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
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A transient field of an argument tells calls apart if the class's {@code equals} depends on it. */
class TransientFieldsTest {

    /** Its {@code equals} depends on the tenant. The other transient fields only help it. */
    static final class Query {
        final String text = String.valueOf("tea");
        final transient Object tenant;
        final transient Logger log = Logger.getAnonymousLogger();
        transient int hash;

        Query(Object tenant) {
            this.tenant = tenant;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Query query && text.equals(query.text) && Objects.equals(tenant, query.tenant);
        }

        @Override
        public int hashCode() {
            if (hash == 0) {
                hash = Objects.hash(text, tenant);
            }
            return hash;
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

    /** Its {@code equals} reads a lazy value, and a stored hash code that may differ between JVMs. */
    static final class Day {
        final DayOfWeek day = DayOfWeek.MONDAY;
        final transient int hash;
        transient String label;

        Day(int hashInThisJvm) {
            this.hash = hashInThisJvm;
        }

        String label() {
            if (label == null) {
                label = day.name();
            }
            return label;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Day that && hash == that.hash && label().equals(that.label());
        }

        @Override
        public int hashCode() {
            return hash;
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
    void argumentsThatAreUnequalByATransientFieldGetTheirOwnResults() {
        List<Function<String, Object>> kinds = List.of(
                Query::new,
                Name::new,
                TenantIds::new,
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
    void transientFieldsThatOnlyCacheDoNotStopHits() {
        Query hashed = new Query("a");
        Name folded = new Name("A");
        Day labelled = new Day(2);
        assertThat(hashed.hashCode() + folded.folded() + labelled.label()).endsWith("aMONDAY");
        try (App app = application.start()) {
            Tickets tickets = app.bean(Tickets.class);

            assertThat(tickets.ticket(hashed)).isEqualTo(tickets.ticket(new Query("a")));
            assertThat(tickets.ticket(folded)).isEqualTo(tickets.ticket(new Name("A")));
            assertThat(tickets.ticket(labelled)).isEqualTo(tickets.ticket(new Day(1)));
        }
    }

    @Test
    void theyShareTheDigestThatEvictionsName() {
        assertThat(Keys.digest(new Query("a"))).isEqualTo(Keys.digest(new Query(null)));
        assertThat(Keys.digest(new TenantIds("a"))).isEqualTo(Keys.digest(List.of(1)));
    }

    @Test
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
    void aComparedFieldThatGivesNoKeyRunsTheMethod() {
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
