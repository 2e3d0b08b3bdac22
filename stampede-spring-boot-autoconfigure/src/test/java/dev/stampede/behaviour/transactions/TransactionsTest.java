package dev.stampede.behaviour.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.testing.Calls;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionsTest {

    /** Spring offers savepoints with JDBC only. */
    abstract static class JdbcScenarios extends TransactionScenarios {
        JdbcScenarios(boolean distributed) {
            super(Library.Jdbc.class, distributed);
        }

        @Test
        void aResultFromBehindASavepointIsNotStored() {
            rollBackToSavepoint(() -> assertThat(books.calm(id)).isEqualTo("new"), () -> {});
            assertThat(List.of(books.calm(id), others.calm(id))).containsOnly("old");
        }

        @Test
        void norIsOneThatArrivesAfterTheRollback() {
            library.gate = new CompletableFuture<>();
            AtomicReference<CompletableFuture<String>> title = new AtomicReference<>();
            rollBackToSavepoint(() -> title.set(books.later(id)), () -> {
                library.gate.complete(null);
                assertThat(title.get().join()).isEqualTo("new");
            });
            assertThat(books.later(id).join()).isEqualTo("old");
        }

        @Test
        void aReadOnlyTransactionThatHasEvictedIsTakenToWrite() {
            TransactionTemplate readOnly = template();
            readOnly.setReadOnly(true);
            readOnly.executeWithoutResult(status -> {
                books.rename(id);
                assertThat(books.calm(id)).isEqualTo("new");
                status.setRollbackOnly();
            });
            assertThat(books.calm(id)).isEqualTo("old");
        }

        @Test
        void theTimeoutOfALeadersTransactionIsNotItsWaitersFailure() {
            library.gate = new CompletableFuture<>();
            CompletableFuture<String> leader = Calls.async(() -> read(() -> {
                Object connection = TransactionSynchronizationManager.getResource(app.bean(DataSource.class));
                ((ConnectionHolder) connection).setTimeoutInMillis(-1);
                return books.calm(id);
            }));
            awaitLoads(1);
            CompletableFuture<String> waiter = Calls.async(() -> books.calm(id));
            app.awaitWaiters("calm", 1);
            library.gate.complete(null);

            assertThatThrownBy(leader::join).hasCauseInstanceOf(TransactionTimedOutException.class);
            assertThat(waiter.join()).isEqualTo("old");
        }

        private void rollBackToSavepoint(Runnable before, Runnable after) {
            TransactionTemplate nested = template();
            nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
            write(outer -> {
                nested.executeWithoutResult(inner -> {
                    table.write(id, "new");
                    before.run();
                    inner.setRollbackOnly();
                });
                after.run();
            });
            app.awaitIdle();
        }
    }

    @Nested
    class Jdbc extends JdbcScenarios {
        Jdbc() {
            super(false);
        }

        @Test
        void aTransactionThatEvictsVeryManyKeysEvictsTheWholeName() {
            books.title(id);
            write(status -> {
                table.write(id, "new");
                for (long other = -100_001; other < 0; other++) {
                    app.stampede().evict("titles", other);
                }
            });
            assertThat(books.title(id)).isEqualTo("new");
        }
    }

    @Nested
    @UsesRedis
    class JdbcWithRedis extends JdbcScenarios {
        JdbcWithRedis() {
            super(true);
        }
    }

    @Nested
    class Jpa extends TransactionScenarios {
        Jpa() {
            super(Library.Jpa.class, false);
        }

        @Test
        void theApplicationsOwnInitializerOfEntityManagersStillRuns() {
            library.entityManagers.set(0);
            table.read(id);
            assertThat(library.entityManagers).hasValue(1);
        }
    }

    @Nested
    @UsesRedis
    class JpaWithRedis extends TransactionScenarios {
        JpaWithRedis() {
            super(Library.Jpa.class, true);
        }
    }
}
