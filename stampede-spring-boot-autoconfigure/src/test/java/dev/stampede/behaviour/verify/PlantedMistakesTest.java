package dev.stampede.behaviour.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.StampedeException;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** A small JPA application with the usual mistakes, each of which {@code strict} has to name. */
class PlantedMistakesTest {

    @Entity(name = "Winery")
    public static class Winery {
        @Id
        long id;

        String name;

        @OneToMany(mappedBy = "winery")
        Set<Wine> wines = new HashSet<>();

        public Set<Wine> getWines() {
            return wines;
        }
    }

    @Entity(name = "Wine")
    public static class Wine {
        @Id
        long id;

        String name;
        int cents;

        @ManyToOne(fetch = FetchType.LAZY)
        Winery winery;

        public long getId() {
            return id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Wine wine && wine.id == id;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }

    public record Offer(String name, int cents) {}

    @EnableTransactionManagement
    static class Database {
        @Bean
        DataSource dataSource() {
            return new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
        }

        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource) {
            var factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(dataSource);
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setPackagesToScan(Wine.class.getPackageName());
            factory.setJpaPropertyMap(Map.of("hibernate.hbm2ddl.auto", "create"));
            return factory;
        }

        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    static class Cellar {
        private final EntityManager entities;

        Cellar(EntityManagerFactory factory) {
            entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
        }

        /** The first step lets a test decide what the persistence context has loaded already. */
        @Coalesced(name = "wines", key = "#id", ttl = "1h", tags = "'wine:' + #id")
        @Transactional(readOnly = true)
        public Wine wine(long id, Consumer<EntityManager> first) {
            first.accept(entities);
            return entities.find(Wine.class, id);
        }

        @Coalesced(name = "lists", ttl = "1h", tags = "#result.!['wine:' + id]")
        @Transactional(readOnly = true)
        public List<Wine> all() {
            return entities.createQuery("from Wine order by id", Wine.class).getResultList();
        }

        @Coalesced(name = "cases", key = "#id", ttl = "1h")
        @Transactional(readOnly = true)
        public Offer keyLeavesOutBottles(long id, int bottles) {
            Wine wine = entities.find(Wine.class, id);
            return new Offer(wine.name, bottles * wine.cents);
        }

        @Coalesced(name = "offers", key = "#id", ttl = "1h")
        @Transactional(readOnly = true)
        public Offer keyLeavesOutUser(long id) {
            Wine wine = entities.find(Wine.class, id);
            boolean member = SecurityContextHolder.getContext()
                    .getAuthentication()
                    .getName()
                    .equals("member");
            return new Offer(wine.name, member ? wine.cents / 2 : wine.cents);
        }

        @CoalescedEvict(tags = "'wine:' + #id")
        @Transactional
        public void rename(long id, String name) {
            entities.find(Wine.class, id).name = name;
        }

        @Transactional
        public void renameWithoutEvictor(long id, String name) {
            entities.find(Wine.class, id).name = name;
        }

        @CoalescedEvict(tags = "'wines:' + #id")
        @Transactional
        public void renameWithMistypedTag(long id, String name) {
            entities.find(Wine.class, id).name = name;
        }

        @CoalescedEvict(tags = "'wine:' + #id")
        @Transactional
        public void raisePricesFrom(long id) {
            entities.createQuery("update Wine set cents = cents + 100 where id >= :id")
                    .setParameter("id", id)
                    .executeUpdate();
        }
    }

    @AutoClose
    private static final App APP = App.with(Database.class, Cellar.class)
            .properties("stampede.defaults.verify=strict")
            .start();

    private final Cellar cellar = APP.bean(Cellar.class);
    private final JdbcTemplate sql = new JdbcTemplate(APP.bean(DataSource.class));

    @BeforeEach
    void fill() {
        sql.batchUpdate(
                "delete from Wine",
                "delete from Winery",
                "insert into Winery (id, name) values (1, 'North'), (2, 'South')",
                "insert into Wine (id, name, cents, winery_id) values (1, 'Rioja', 900, 1), (2, 'Barolo', 3000, 1)");
        APP.stampede().clear();
    }

    @AfterEach
    void signOut() {
        SecurityContextHolder.clearContext();
    }

    @Test
    void aMissingEvictor() {
        wine(1);
        cellar.renameWithoutEvictor(1, "Chianti");
        assertNamed(() -> wine(1), "Cellar.wine(", "result.name");
    }

    @Test
    void aMistypedTag() {
        cellar.all();
        cellar.renameWithMistypedTag(2, "Chianti");
        assertNamed(cellar::all, "Cellar.all()", "result[1].name");
    }

    @Test
    void aKeyThatLeavesOutAnArgument() {
        cellar.keyLeavesOutBottles(1, 6);
        assertNamed(() -> cellar.keyLeavesOutBottles(1, 12), "Cellar.keyLeavesOutBottles(", "result.cents");
    }

    @Test
    void aKeyThatLeavesOutTheUser() {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("member", ""));
        cellar.keyLeavesOutUser(1);
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("guest", ""));
        assertNamed(() -> cellar.keyLeavesOutUser(1), "Cellar.keyLeavesOutUser(", "result.cents");
    }

    @Test
    void aBulkUpdate() {
        wine(2);
        cellar.raisePricesFrom(1);
        assertNamed(() -> wine(2), "Cellar.wine(", "result.cents");
    }

    @Test
    void aWriteByPlainSql() {
        wine(1);
        sql.update("update Wine set winery_id = 2 where id = 1");
        assertNamed(() -> wine(1), "Cellar.wine(", "result.winery");
    }

    @Test
    void anAssociationIsTheSameLoadedOrNotButALoadedOneIsComparedByContent() {
        List<Consumer<EntityManager>> ways = List.of(
                entities -> {},
                entities -> entities.find(Winery.class, 1L),
                entities -> Hibernate.initialize(entities.getReference(Winery.class, 1L)),
                entities -> Hibernate.initialize(entities.find(Winery.class, 1L).getWines()));
        long before = APP.meters("wines").matches();
        for (Consumer<EntityManager> miss : ways) {
            APP.stampede().clear();
            cellar.wine(1, miss);
            ways.forEach(hit -> cellar.wine(1, hit));
        }
        assertThat(APP.meters("wines").matches()).isEqualTo(before + 16);

        sql.update("update Wine set cents = 1 where id = 2");
        assertNamed(() -> cellar.wine(1, ways.get(3)), "Cellar.wine(", "result.winery.wines[]");
    }

    @Test
    void aTransactionThatHasWrittenOrIsOlderThanAWriteRaisesNoAlarm() {
        TransactionTemplate transaction = new TransactionTemplate(APP.bean(JpaTransactionManager.class));
        cellar.keyLeavesOutBottles(1, 1);
        transaction.executeWithoutResult(status -> {
            cellar.renameWithoutEvictor(1, "Uncommitted");
            assertThat(cellar.keyLeavesOutBottles(1, 1).name()).isEqualTo("Rioja");
            status.setRollbackOnly();
        });

        transaction.setReadOnly(true);
        transaction.executeWithoutResult(status -> {
            assertThat(wine(1).name).isEqualTo("Rioja");
            Calls.async(() -> {
                        cellar.rename(1, "Chianti");
                        return wine(1);
                    })
                    .join();
            // The persistence context still has the old name, which the method would therefore return.
            assertThat(wine(1).name).isEqualTo("Chianti");
        });
    }

    private Wine wine(long id) {
        return cellar.wine(id, entities -> {});
    }

    private static void assertNamed(ThrowingCallable hit, String method, String path) {
        assertThatThrownBy(hit)
                .isInstanceOf(StampedeException.class)
                .hasMessageContainingAll(method, " at " + path)
                .hasMessageNotContainingAny("Rioja", "Barolo", "Chianti");
    }
}
