package dev.stampede.behaviour.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import dev.stampede.testing.Warnings;
import jakarta.persistence.EntityManagerFactory;
import java.util.Map;
import org.hibernate.Hibernate;
import org.hibernate.SessionFactory;
import org.hibernate.stat.Statistics;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.autoproxy.DefaultAdvisorAutoProxyCreator;
import org.springframework.context.annotation.Bean;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.data.repository.CrudRepository;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.TransactionTemplate;

/** A Spring Data repository on two instances, with one database and one Redis. */
@UsesRedis
class RepositoryTest {

    @EnableJpaRepositories(basePackageClasses = Shelves.class)
    static class Jpa {
        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory() {
            var factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(new DriverManagerDataSource("jdbc:h2:mem:shelves;DB_CLOSE_DELAY=-1"));
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setPackagesToScan(Shelf.class.getPackageName());
            factory.setJpaPropertyMap(
                    Map.of("hibernate.hbm2ddl.auto", "update", "hibernate.generate_statistics", true));
            return factory;
        }

        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    private static RedisServer redis;
    private static App a;
    private static App b;

    private final Shelves shelves = a.bean(Shelves.class);

    @AutoClose
    private final Warnings warnings = new Warnings();

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        App.Builder app =
                App.with(Jpa.class).properties("stampede.redis.timeout=20s").redis(redis);
        a = app.start();
        b = app.properties("spring.aop.proxy-target-class=false").start();
    }

    @AfterAll
    static void stop() {
        try (RedisServer server = redis;
                App first = a;
                App second = b) {
            assertThat(first.report("shelves").methods()).hasSize(1);
        }
    }

    @Test
    void aFetchedEntityIsSharedAndOutlivesItsPersistenceContext() {
        shelves.save(new Shelf(1, "one"));
        long before = statements();
        shelves.findById(1L).orElseThrow().titles.clear();
        a.awaitIdle();

        assertThat(shelves.findById(1L).orElseThrow().titles).containsExactly("Emma");
        assertThat(b.bean(Shelves.class).findById(1L).orElseThrow().titles).containsExactly("Emma");
        assertThat(statements() - before).isEqualTo(1);
    }

    @Test
    void anUnfetchedEntityIsSharedWithoutBeingLoaded() {
        shelves.save(new Shelf(2, "two"));
        long before = statements();
        for (int call = 0; call < 3; call++) {
            assertThat(Hibernate.isInitialized(shelves.findByLabel("two").titles))
                    .isFalse();
        }
        assertThat(statements() - before).isEqualTo(1);
        assertThat(warnings.about("findByLabel")).isEmpty();
    }

    @Test
    void aDerivedQueryIsNamedAfterItsRepository() {
        assertThat(shelves.countByLabel("none")).isEqualTo(shelves.countByLabel("none"));
        assertThat(a.calls("shelves.countByLabel", "hit")).isEqualTo(1);
    }

    @Test
    void callsThroughTheBaseInterfaceShareAndEvictTheSameEntries() {
        for (App app : new App[] {a, b}) {
            Shelves own = app.bean(Shelves.class);
            CrudRepository<Shelf, Long> base = own;
            long id = app == a ? 3 : 4;
            assertThat(own.findById(id)).isEmpty();
            base.save(new Shelf(id, "old"));
            assertThat(base.findById(id).orElseThrow().label).isEqualTo("old");
            long before = statements();
            assertThat(own.findById(id)).isPresent();
            assertThat(base.findById(id)).isPresent();
            assertThat(statements()).isEqualTo(before);

            own.save(new Shelf(id, "new"));
            assertThat(base.findById(id).orElseThrow().label).isEqualTo("new");
            base.deleteById(id);
            assertThat(own.findById(id)).isEmpty();
            Shelf saved = own.save(new Shelf(id, "again"));
            assertThat(own.findById(id)).isPresent();
            base.delete(saved);
            assertThat(own.findById(id)).isEmpty();
        }
    }

    static class SecondCreator {
        @Bean
        static DefaultAdvisorAutoProxyCreator advisorCreator() {
            return new DefaultAdvisorAutoProxyCreator();
        }
    }

    @Test
    void aSecondAutoProxyCreatorAddsNoSecondLayerOfAdvice() {
        try (App app = App.with(Jpa.class, SecondCreator.class).start()) {
            Shelves wrapped = app.bean(Shelves.class);
            assertThat(wrapped.countByLabel("none")).isEqualTo(wrapped.countByLabel("none"));
            assertThat(app.calls("shelves.countByLabel", "miss")).isEqualTo(1);
            assertThat(app.calls("shelves.countByLabel", "hit")).isEqualTo(1);
        }
    }

    @Test
    void anEvictorInANewTransactionDoesNotWaitForItsCallers() {
        shelves.save(new Shelf(20, "old"));
        shelves.findById(20L);
        inTransaction(a, () -> {
            shelves.relabel(20L, "new");
            assertThat(Calls.async(() -> shelves.findById(20L).orElseThrow().label)
                            .join())
                    .isEqualTo("new");
        });
    }

    @Test
    void aWritingTransactionGetsTheManagedEntityInPlaceOfOneFromRedis() {
        shelves.save(new Shelf(21, "old"));
        shelves.findById(21L);
        a.awaitIdle();
        inTransaction(b, () -> b.bean(Shelves.class).findById(21L).orElseThrow().label = "changed in a transaction");
        assertThat(shelves.countByLabel("changed in a transaction")).isEqualTo(1);
    }

    private static void inTransaction(App app, Runnable work) {
        new TransactionTemplate(app.bean(JpaTransactionManager.class)).executeWithoutResult(status -> work.run());
    }

    private static long statements() {
        return statistics(a).getPrepareStatementCount() + statistics(b).getPrepareStatementCount();
    }

    private static Statistics statistics(App app) {
        return app.bean(EntityManagerFactory.class).unwrap(SessionFactory.class).getStatistics();
    }
}
