package dev.stampede.behaviour.mappings;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.hibernate7.Hibernate7Module;
import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.support.OpenEntityManagerInViewInterceptor;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.context.request.WebRequest;

/** An application with Hibernate, and with a method that caches whatever it is told to load. */
public final class JpaApp implements AutoCloseable {

    static class Persistence {
        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory(
                Environment environment, PersistenceManagedTypes types) {
            LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(new DriverManagerDataSource(environment.getRequiredProperty("url")));
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setManagedTypes(types);
            factory.setMappingResources(environment.getProperty("mapping", "mappings/orm.xml"));
            factory.setJpaPropertyMap(Map.of("hibernate.hbm2ddl.auto", "update"));
            if (environment.containsProperty("background")) {
                factory.setBootstrapExecutor(new SimpleAsyncTaskExecutor());
            }
            return factory;
        }

        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    /** Has no annotation: {@code orm.xml} maps it. */
    public static class Voucher {
        long id;
        String code;
    }

    static class Results {
        @Coalesced(ttl = "1h", key = "#key")
        public Object get(String key, Supplier<?> load) {
            return load.get();
        }
    }

    private static final ObjectMapper JSON = new ObjectMapper()
            .registerModule(new Hibernate7Module()
                    .enable(Hibernate7Module.Feature.SERIALIZE_IDENTIFIER_FOR_LAZY_NOT_LOADED_OBJECTS));

    public final App app;
    public final EntityManager entities;

    /** Has connections of its own, as another program would. */
    final JdbcTemplate database;

    final AtomicInteger loads = new AtomicInteger();

    public JpaApp(App.Builder builder) {
        this.app = builder.start();
        this.entities = SharedEntityManagerCreator.createSharedEntityManager(app.bean(EntityManagerFactory.class));
        this.database = new JdbcTemplate(
                new DriverManagerDataSource(app.context().getEnvironment().getRequiredProperty("url")));
    }

    /** Describes an application with a new database. */
    public static App.Builder mapping(Class<?>... types) {
        String[] names = Stream.of(types).map(Class::getName).toArray(String[]::new);
        return App.with(Persistence.class, Results.class)
                .bean("types", PersistenceManagedTypes.of(names))
                .properties("url=jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    }

    /** Calls the cached method, which loads in a read-only transaction unless the caller has one. */
    @SuppressWarnings("unchecked")
    public <T> T cached(String key, Supplier<T> load) {
        return (T) app.bean(Results.class).get(key, () -> {
            loads.incrementAndGet();
            return inTransaction(true, load);
        });
    }

    <T> T inTransaction(boolean readOnly, Supplier<T> work) {
        TransactionTemplate transaction = new TransactionTemplate(app.bean(JpaTransactionManager.class));
        transaction.setReadOnly(readOnly);
        return transaction.execute(status -> work.get());
    }

    public void write(Runnable work) {
        new TransactionTemplate(app.bean(JpaTransactionManager.class)).executeWithoutResult(status -> work.run());
    }

    public <T> T inRequest(boolean openInView, Supplier<T> work) {
        if (!openInView) {
            return work.get();
        }
        OpenEntityManagerInViewInterceptor view = new OpenEntityManagerInViewInterceptor();
        view.setEntityManagerFactory(app.bean(EntityManagerFactory.class));
        WebRequest request = new ServletWebRequest(new MockHttpServletRequest());
        view.preHandle(request);
        try {
            return work.get();
        } finally {
            view.afterCompletion(request, null);
        }
    }

    /** Writes JSON with Jackson's Hibernate module, which shows an unloaded proxy by its id. */
    static String json(Object value) {
        try {
            return JSON.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        app.close();
    }
}
