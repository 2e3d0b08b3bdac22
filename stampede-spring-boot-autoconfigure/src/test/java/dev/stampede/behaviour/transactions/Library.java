package dev.stampede.behaviour.transactions;

import com.zaxxer.hikari.HikariDataSource;
import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.testing.App;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import reactor.core.publisher.Mono;

/** A table of books in H2, and the beans of an application that reaches it through a small pool. */
public final class Library {

    public static final int CONNECTIONS = 4;

    public final AtomicInteger loads = new AtomicInteger();
    public final AtomicInteger entityManagers = new AtomicInteger();
    public final AtomicInteger connectionsTaken = new AtomicInteger();

    /** Makes the next commit succeed in the database and fail for the application. */
    public final AtomicBoolean loseCommitReply = new AtomicBoolean();

    /** Every load waits for this before it reads. */
    public volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

    public final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
    private final JdbcTemplate direct = new JdbcTemplate(new DriverManagerDataSource(url));
    private final AtomicLong ids = new AtomicLong();

    public Library() {
        direct.execute("create table volume(id bigint primary key, title varchar(20))");
    }

    /** Adds a book with the title "old". */
    public long add() {
        long id = ids.incrementAndGet();
        direct.update("insert into volume values(?, 'old')", id);
        return id;
    }

    public App.Builder application(Class<?> access) {
        return App.with(Pool.class, access, Books.class, Listener.class).bean("library", this);
    }

    public interface Table {
        String read(long id);

        void write(long id, String title);
    }

    @Entity(name = "volume")
    public static class Volume {
        @Id
        long id;

        String title;
    }

    @Configuration(proxyBeanMethods = false)
    @EnableTransactionManagement
    public static class Pool {
        @Bean(defaultCandidate = false)
        HikariDataSource hikari(Library library) {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl(library.url);
            pool.setMaximumPoolSize(CONNECTIONS);
            return pool;
        }

        @Bean
        DataSource dataSource(@Qualifier("hikari") DataSource pool, Library library) {
            return new DelegatingDataSource(pool) {
                @Override
                public Connection getConnection() throws SQLException {
                    library.connectionsTaken.incrementAndGet();
                    return library.watch(super.getConnection());
                }
            };
        }
    }

    private Connection watch(Connection connection) {
        return (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, args) -> {
                    Object result = AopUtils.invokeJoinpointUsingReflection(connection, method, args);
                    if (method.getName().equals("commit") && loseCommitReply.getAndSet(false)) {
                        throw new SQLException("The reply was lost");
                    }
                    return result;
                });
    }

    @Configuration(proxyBeanMethods = false)
    public static class Jdbc {
        @Bean
        PlatformTransactionManager transactionManager(DataSource dataSource) {
            JdbcTransactionManager manager = new JdbcTransactionManager(dataSource);
            manager.setTransactionExecutionListeners(List.of()); // Immutable, as an application's may be.
            return manager;
        }

        @Bean
        Table table(DataSource dataSource) {
            JdbcTemplate jdbc = new JdbcTemplate(dataSource);
            return new Table() {
                @Override
                public String read(long id) {
                    return jdbc.queryForObject("select title from volume where id = ?", String.class, id);
                }

                @Override
                public void write(long id, String title) {
                    jdbc.update("update volume set title = ? where id = ?", title, id);
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    public static class Jpa {
        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource, Library library) {
            LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(dataSource);
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setManagedTypes(PersistenceManagedTypes.of(Volume.class.getName()));
            factory.setEntityManagerInitializer(entities -> library.entityManagers.incrementAndGet());
            return factory;
        }

        @Bean
        PlatformTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }

        @Bean
        Table table(EntityManagerFactory factory) {
            EntityManager entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
            return new Table() {
                @Override
                public String read(long id) {
                    return entities.find(Volume.class, id).title;
                }

                @Override
                public void write(long id, String title) {
                    entities.find(Volume.class, id).title = title;
                }
            };
        }
    }

    public record AfterCommit(Runnable action) {}

    public static class Listener {
        @TransactionalEventListener
        public void on(AfterCommit event) {
            event.action().run();
        }
    }

    /** Nothing evicts the name "calm", so no test's late message can keep another's result from being stored. */
    public static class Books {
        private final Library library;
        private final Table table;
        private final ApplicationEventPublisher events;

        Books(Library library, Table table, ApplicationEventPublisher events) {
            this.library = library;
            this.table = table;
            this.events = events;
        }

        @Coalesced(name = "titles", ttl = "1h")
        public String title(long id) {
            return load(id);
        }

        @Coalesced(name = "calm", ttl = "1h")
        public String calm(long id) {
            return load(id);
        }

        @Coalesced(name = "calm", ttl = "1h")
        public CompletableFuture<String> later(long id) {
            library.loads.incrementAndGet();
            String title = table.read(id);
            return library.gate.thenApply(open -> title);
        }

        @Coalesced(name = "calm", ttl = "1h")
        @Transactional(readOnly = true)
        public String transactional(long id) {
            return load(id);
        }

        @Coalesced(name = "calm", ttl = "1h")
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public String inNew(long id) {
            return load(id);
        }

        @Coalesced(name = "calm", ttl = "1h")
        @Transactional(propagation = Propagation.NOT_SUPPORTED)
        public String inNone(long id) {
            return load(id);
        }

        @CoalescedEvict(name = "titles", key = "#id")
        @Transactional
        public void rename(long id, Runnable afterCommit) {
            table.write(id, "new");
            events.publishEvent(new AfterCommit(afterCommit));
        }

        @CoalescedEvict(name = "titles", key = "#id")
        public String evicting(long id, Supplier<String> work) {
            return work.get();
        }

        @CoalescedEvict(name = "titles")
        @Transactional
        public void rename(long id) {
            table.write(id, "new");
        }

        @CoalescedEvict(name = "titles")
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public void renameInNew(long id) {
            table.write(id, "new");
        }

        @CoalescedEvict(name = "titles", key = "#id")
        @Transactional
        public CompletableFuture<Void> renameLater(long id, boolean fails) {
            table.write(id, "new");
            if (fails) {
                throw new IllegalStateException("refused");
            }
            return CompletableFuture.completedFuture(null);
        }

        @CoalescedEvict(name = "titles")
        @Transactional
        public Mono<Void> failToRename(long id) {
            table.write(id, "new");
            throw new IllegalStateException("refused");
        }

        private String load(long id) {
            library.loads.incrementAndGet();
            library.gate.join();
            return table.read(id);
        }
    }
}
