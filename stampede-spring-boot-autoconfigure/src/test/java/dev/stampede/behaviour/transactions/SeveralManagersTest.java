package dev.stampede.behaviour.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import dev.stampede.Coalesced;
import dev.stampede.behaviour.transactions.Library.Table;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Every open transaction of a thread counts, and not only the one that Spring synchronizes. */
class SeveralManagersTest extends TransactionFixture {

    /** Beside the books' own manager, "audit" has another database, and "silent" does not synchronize. */
    @Configuration(proxyBeanMethods = false)
    @Import({Library.Jdbc.class, Audited.class})
    static class Managers {
        @Bean(defaultCandidate = false)
        PlatformTransactionManager audit() {
            return new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID()));
        }

        @Bean(defaultCandidate = false)
        PlatformTransactionManager silent(DataSource dataSource) {
            JdbcTransactionManager manager = new JdbcTransactionManager(dataSource);
            manager.setTransactionSynchronization(AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER);
            return manager;
        }
    }

    static class Audited {
        private final Table table;

        Audited(Table table) {
            this.table = table;
        }

        @Coalesced(name = "calm", ttl = "1h")
        @Transactional(value = "audit", propagation = Propagation.NOT_SUPPORTED)
        public String inNone(long id) {
            return table.read(id);
        }

        @Coalesced(name = "calm", ttl = "1h")
        @Transactional(value = "audit", propagation = Propagation.REQUIRES_NEW)
        public String inNew(long id) {
            return table.read(id);
        }
    }

    SeveralManagersTest() {
        super(Managers.class, false);
    }

    @ParameterizedTest
    @ValueSource(ints = {PROPAGATION_REQUIRED, PROPAGATION_REQUIRES_NEW, PROPAGATION_NOT_SUPPORTED})
    void aRowThatTheOuterTransactionRollsBackIsNotStored(int propagation) {
        for (boolean readOnly : new boolean[] {false, true}) {
            TransactionTemplate inner = template("audit", propagation);
            inner.setReadOnly(readOnly);
            write(outer -> {
                table.write(id, "new");
                inner.executeWithoutResult(status -> assertThat(books.calm(id)).isEqualTo("new"));
                outer.setRollbackOnly();
            });
        }
        assertThat(books.calm(id)).isEqualTo("old");
    }

    @Test
    void aResultIsStoredOnceAllHaveCommitted() {
        write(outer -> template("audit", PROPAGATION_REQUIRED).executeWithoutResult(status -> books.calm(id)));
        books.calm(id);
        assertThat(library.loads).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {PROPAGATION_REQUIRED, PROPAGATION_REQUIRES_NEW, PROPAGATION_NOT_SUPPORTED})
    void anEvictionFollowsTheOuterCommit(int propagation) {
        books.title(id);
        write(outer -> {
            template("audit", propagation).executeWithoutResult(status -> books.rename(id));
            assertThat(elsewhere(() -> books.title(id))).isEqualTo("old");
            assertThat(books.title(id)).isEqualTo("new");
        });
        assertThat(books.title(id)).isEqualTo("new");
    }

    @Test
    void andTheInnerCommitToo() {
        books.title(id);
        template("audit", PROPAGATION_REQUIRED).executeWithoutResult(outer -> {
            books.rename(id);
            assertThat(elsewhere(() -> books.title(id))).isEqualTo("new");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTransactionThatSpringDoesNotSynchronizeCounts(boolean commits) {
        books.title(id);
        template("silent", PROPAGATION_REQUIRED).executeWithoutResult(status -> {
            table.write(id, "new");
            app.stampede().evict("titles", id);
            assertThat(elsewhere(() -> books.title(id))).isEqualTo("old");
            assertThat(List.of(books.title(id), books.calm(id))).containsOnly("new");
            if (!commits) {
                status.setRollbackOnly();
            }
        });
        assertThat(List.of(books.title(id), books.calm(id))).containsOnly(commits ? "new" : "old");
    }

    @Test
    void aMethodThatLeavesAnotherManagersTransactionIsStillInItsCallers() {
        Audited audited = app.bean(Audited.class);
        write(status -> {
            table.write(id, "new");
            assertThat(List.of(audited.inNone(id), audited.inNew(id))).containsOnly("new");
            status.setRollbackOnly();
        });
        assertThat(List.of(audited.inNone(id), audited.inNew(id))).containsOnly("old");
    }

    @ParameterizedTest
    @ValueSource(ints = {PROPAGATION_REQUIRES_NEW, PROPAGATION_NOT_SUPPORTED})
    void aSuspendedTransactionDoesNotCount(int propagation) {
        write(outer -> {
            template("transactionManager", propagation).executeWithoutResult(status -> books.calm(id));
            outer.setRollbackOnly();
        });
        books.calm(id);
        assertThat(library.loads).hasValue(1);
    }

    @Test
    void anOuterTransactionOfAManagerThatIsNoBeanKeepsItsRowsToItself() {
        new TransactionTemplate(new JdbcTransactionManager(app.bean(DataSource.class))).executeWithoutResult(outer -> {
            table.write(id, "new");
            template("audit", PROPAGATION_REQUIRED).executeWithoutResult(status -> books.calm(id));
            outer.setRollbackOnly();
        });
        assertThat(books.calm(id)).isEqualTo("old");
    }

    private TransactionTemplate template(String manager, int propagation) {
        TransactionTemplate template =
                new TransactionTemplate(app.context().getBean(manager, PlatformTransactionManager.class));
        template.setPropagationBehavior(propagation);
        return template;
    }
}
