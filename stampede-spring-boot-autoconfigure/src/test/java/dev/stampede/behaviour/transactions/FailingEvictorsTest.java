package dev.stampede.behaviour.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.testing.App;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.data.jpa.repository.support.JpaRepositoryFactoryBean;
import org.springframework.data.repository.Repository;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** An evictor whose key and tag use {@code #result}, when there is none. */
@ExtendWith(OutputCaptureExtension.class)
class FailingEvictorsTest {

    public record Book(long id) {}

    @Entity(name = "versioned")
    static class Versioned {
        @Id
        long id;

        @Version
        long version;

        String title;
    }

    /** A repository begins its transaction inside Stampede's advice, so its commit comes before the eviction. */
    interface Rows extends Repository<Versioned, Long> {
        @CoalescedEvict(name = "books", key = "#result.id", tags = "'book:' + #result.id")
        @Transactional
        default Book update(Callable<?> work) throws Exception {
            work.call();
            return new Book(2);
        }
    }

    static class Shelf {
        private final AtomicInteger loads = new AtomicInteger();

        @Coalesced(name = "books", key = "#id", ttl = "1h")
        public Book book(long id) {
            loads.incrementAndGet();
            return new Book(id);
        }

        @Coalesced(
                name = "tagged",
                key = "#id",
                ttl = "1h",
                tags = {"'book:' + #result.id", "#result == null ? 'gap' : 'book'"})
        public Book tagged(long id) {
            loads.incrementAndGet();
            return id < 0 ? null : new Book(id);
        }

        @CoalescedEvict(name = "books", key = "#result.id", tags = "'book:' + #result.id")
        @Transactional
        public Book save(Callable<?> work) throws Exception {
            work.call();
            return new Book(2);
        }

        @CoalescedEvict(name = "books", key = "#result.id", tags = "'book:' + #result.id")
        public Book saveWithoutTransaction(Callable<?> work) throws Exception {
            work.call();
            return new Book(2);
        }

        public int takeLoads() {
            return loads.getAndSet(0);
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Jpa {
        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource) {
            new JdbcTemplate(dataSource)
                    .execute("create table versioned as select 1 id, 0 version, cast('old' as varchar) title");
            LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(dataSource);
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setManagedTypes(PersistenceManagedTypes.of(Versioned.class.getName()));
            return factory;
        }

        @Bean
        JpaRepositoryFactoryBean<Rows, Versioned, Long> rows(EntityManagerFactory factory) {
            JpaRepositoryFactoryBean<Rows, Versioned, Long> rows = new JpaRepositoryFactoryBean<>(Rows.class);
            rows.setEntityManager(SharedEntityManagerCreator.createSharedEntityManager(factory));
            return rows;
        }

        @Bean
        PlatformTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    private static final Callable<?> REJECTED = () -> {
        throw new IllegalArgumentException("rejected");
    };

    private final Library library = new Library();

    @AutoClose
    private final App app = App.with(Library.Pool.class, Jpa.class, Shelf.class)
            .bean("library", library)
            .start();

    private final Shelf shelf = app.bean(Shelf.class);
    private final Rows rows = app.bean(Rows.class);
    private final TransactionTemplate transaction = new TransactionTemplate(app.bean(PlatformTransactionManager.class));
    private final EntityManager entities =
            SharedEntityManagerCreator.createSharedEntityManager(app.bean(EntityManagerFactory.class));

    @BeforeEach
    void fill() {
        assertThat(loadsToReadBoth()).isEqualTo(2);
    }

    private int loadsToReadBoth() {
        shelf.book(1);
        shelf.tagged(1);
        return shelf.takeLoads();
    }

    private void assertNothingEvicted(CapturedOutput output) {
        assertThat(loadsToReadBoth()).isZero();
        assertThat(output).doesNotContain("evicts all of");
    }

    private void assertAllEvicted(CapturedOutput output) {
        assertThat(loadsToReadBoth()).isEqualTo(2);
        assertThat(output.getAll())
                .containsOnlyOnce("evicts all of 'books', because its method failed")
                .containsOnlyOnce("evicts all of the tagged entries, because its method failed");
    }

    @Test
    void aRollbackOfItsOwnTransactionEvictsNothing(CapturedOutput output) {
        assertThatThrownBy(() -> shelf.save(REJECTED)).hasMessage("rejected");
        assertThatThrownBy(() -> rows.update(REJECTED)).hasMessageContaining("rejected");
        assertNothingEvicted(output);
    }

    @Test
    void aRollbackOfItsCallersTransactionEvictsNothing(CapturedOutput output) {
        transaction.executeWithoutResult(status -> {
            assertThatThrownBy(() -> shelf.saveWithoutTransaction(REJECTED)).hasMessage("rejected");
            status.setRollbackOnly();
        });
        assertNothingEvicted(output);
    }

    @Test
    void anOptimisticLockThatFailsTheCommitEvictsNothing(CapturedOutput output) {
        assertThatThrownBy(() -> rows.update(() -> {
                    entities.find(Versioned.class, 1L).title = "mine";
                    return new JdbcTemplate(new DriverManagerDataSource(library.url))
                            .update("update versioned set version = 1");
                }))
                .isInstanceOf(OptimisticLockingFailureException.class);
        assertNothingEvicted(output);
    }

    @Test
    void aSuccessEvictsOnlyItsOwnKeyAndTag(CapturedOutput output) throws Exception {
        shelf.save(() -> "");
        assertNothingEvicted(output);
    }

    @Test
    void withoutATransactionItEvictsAllAndWarnsOnce(CapturedOutput output) {
        for (int call = 0; call < 2; call++) {
            assertThatThrownBy(() -> shelf.saveWithoutTransaction(REJECTED)).hasMessage("rejected");
            assertAllEvicted(output);
        }
    }

    @Test
    void aCheckedExceptionCommitsAndSoEvictsAll(CapturedOutput output) {
        assertThatThrownBy(() -> shelf.save(() -> {
                    throw new IOException();
                }))
                .isInstanceOf(IOException.class);
        assertAllEvicted(output);
    }

    @Test
    void aCallerThatCommitsAfterTheFailureEvictsAll(CapturedOutput output) {
        transaction.executeWithoutResult(status ->
                assertThatThrownBy(() -> shelf.saveWithoutTransaction(REJECTED)).hasMessage("rejected"));
        assertAllEvicted(output);
    }

    @Test
    void aCommitWhoseReplyIsLostEvictsAll(CapturedOutput output) {
        library.loseCommitReply.set(true);
        assertThatThrownBy(() -> rows.update(() -> entities.find(Versioned.class, 1L).title = "new"))
                .hasRootCauseMessage("The reply was lost");
        assertAllEvicted(output);
    }

    @Test
    void aCommitOfAnotherTransactionInsideEvictsAll(CapturedOutput output) {
        transaction.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        assertThatThrownBy(() -> rows.update(() -> {
                    transaction.executeWithoutResult(status -> entities.find(Versioned.class, 1L).title = "new");
                    return REJECTED.call();
                }))
                .hasMessageContaining("rejected");
        assertAllEvicted(output);
    }

    @Test
    void anEmptyResultHasOnlyTheTagsThatNeedNoPropertyOfIt() {
        shelf.tagged(-1);
        app.stampede().evictTags("book:7", "book");
        shelf.tagged(-1);
        assertThat(shelf.takeLoads()).isEqualTo(1);

        app.stampede().evictTags("gap");
        shelf.tagged(-1);
        assertThat(shelf.takeLoads()).isEqualTo(1);
    }
}
