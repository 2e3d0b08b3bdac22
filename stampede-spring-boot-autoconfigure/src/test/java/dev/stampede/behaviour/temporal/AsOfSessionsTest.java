package dev.stampede.behaviour.temporal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.mappings.JpaApp;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.Temporal;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Sessions that read the rows of an earlier time, which Hibernate has had since 7.4. */
class AsOfSessionsTest {

    @Entity(name = "rate")
    @Temporal
    public static class Rate {
        @Id
        long id = 1;

        String name = "old";

        public String getName() {
            return name;
        }
    }

    @Entity(name = "contract")
    public static class Contract {
        @Id
        long id = 1;

        @ManyToOne(fetch = FetchType.LAZY)
        Rate rate = new Rate();
    }

    @Entity(name = "policy")
    public static class Policy {
        @Id
        long id = 1;

        @ElementCollection
        @Temporal
        Set<String> terms = new HashSet<>(Set.of("old"));
    }

    private static JpaApp app;
    private static Instant beforeTheChange;

    @BeforeAll
    static void start() {
        app = new JpaApp(JpaApp.mapping(Rate.class, Contract.class, Policy.class));
        Contract contract = new Contract();
        app.write(() -> List.of(contract.rate, contract, new Policy()).forEach(app.entities::persist));
        beforeTheChange = Instant.now();
        app.write(() -> {
            app.entities.find(Rate.class, 1L).name = "new";
            Set<String> terms = app.entities.find(Policy.class, 1L).terms;
            terms.remove("old");
            terms.add("new");
        });
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void aLazyEntityIsTheOneOfItsTime() {
        assertAlwaysOld(Contract.class, contract -> contract.rate.getName());
    }

    @Test
    void soIsALazyCollection() {
        assertAlwaysOld(Policy.class, policy -> String.join(",", policy.terms));
    }

    @Test
    void todaysRowsAreStillCached() {
        app.cached("today", () -> app.entities.find(Contract.class, 1L));
        Contract hit = app.cached("today", () -> {
            throw new AssertionError("not a hit");
        });

        assertThat(app.inRequest(true, () -> hit.rate.getName())).isEqualTo("new");
    }

    private static <T> void assertAlwaysOld(Class<T> type, Function<T, String> read) {
        SessionFactory factory = app.app.bean(EntityManagerFactory.class).unwrap(SessionFactory.class);
        for (int call = 0; call < 3; call++) {
            try (Session past = factory.withOptions().asOf(beforeTheChange).openSession()) {
                assertThat(app.inRequest(true, () -> read.apply(app.cached(type.getName(), () -> past.find(type, 1L)))))
                        .isEqualTo("old");
            }
        }
    }
}
