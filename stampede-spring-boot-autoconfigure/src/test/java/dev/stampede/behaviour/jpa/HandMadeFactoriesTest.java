package dev.stampede.behaviour.jpa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.jpa.Store.Item;
import dev.stampede.behaviour.jpa.Store.Items;
import dev.stampede.testing.App;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.hibernate.jpa.HibernatePersistenceProvider;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.JpaVendorAdapter;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A miss is stored from a context that has read before, however the application has built its factory. */
class HandMadeFactoriesTest {

    @EnableTransactionManagement
    static class Transactions {
        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    @AutoClose("shutdown")
    private final EmbeddedDatabase database = new EmbeddedDatabaseBuilder()
            .setType(EmbeddedDatabaseType.H2)
            .generateUniqueName(true)
            .build();

    private final LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
    private final App.Builder application = App.with(Transactions.class, Items.class);

    @BeforeEach
    void describeFactory() {
        factory.setDataSource(database);
        factory.setManagedTypes(PersistenceManagedTypes.of(Item.class.getName()));
        factory.setJpaPropertyMap(Map.of("hibernate.hbm2ddl.auto", "create"));
        factory.setPersistenceProviderClass(HibernatePersistenceProvider.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFactoryBeanNeedsNoVendorAdapterAndKeepsItsOwnHooks(boolean hasAdapter) {
        AtomicInteger initialized = new AtomicInteger();
        AtomicInteger adapted = new AtomicInteger();
        factory.setEntityManagerInitializer(entities -> initialized.incrementAndGet());
        if (hasAdapter) {
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter() {
                @Override
                public void postProcessEntityManager(EntityManager entities) {
                    adapted.incrementAndGet();
                }
            });
        }
        JpaVendorAdapter own = factory.getJpaVendorAdapter();
        try (App app = application
                .customize(context -> context.registerBean(LocalContainerEntityManagerFactoryBean.class, () -> factory))
                .start()) {
            app.bean(Items.class).add(1);
            initialized.set(0);
            adapted.set(0);
            EntityManagerFactory bean = app.bean(EntityManagerFactory.class);
            try (EntityManager openInView = bean.createEntityManager()) {
                TransactionSynchronizationManager.bindResource(bean, new EntityManagerHolder(openInView));
                readAndMiss(app);
            } finally {
                TransactionSynchronizationManager.unbindResourceIfPossible(bean);
            }

            assertThat(initialized).hasValue(1);
            assertThat(adapted).hasValue(hasAdapter ? 1 : 0);
            assertThat(factory.getJpaVendorAdapter()).isSameAs(own);
            assertStored(app);
        }
    }

    @Test
    void withoutAFactoryBeanAContextIsKnownFromTheStartOfItsTransaction() {
        factory.afterPropertiesSet();
        try (App app = application
                .customize(context -> context.registerBean(EntityManagerFactory.class, () -> factory.getObject()))
                .start()) {
            app.bean(Items.class).add(1);
            TransactionTemplate readOnly = new TransactionTemplate(app.bean(JpaTransactionManager.class));
            readOnly.setReadOnly(true);

            readOnly.executeWithoutResult(status -> readAndMiss(app));

            assertStored(app);
        }
    }

    private static void readAndMiss(App app) {
        app.bean(Items.class).find(1);
        app.bean(Items.class).name(1);
    }

    private static void assertStored(App app) {
        assertThat(app.bean(Items.class).name(1)).isEqualTo("old");
        assertThat(app.calls("items", "hit")).isOne();
    }
}
