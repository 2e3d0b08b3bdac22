package dev.stampede.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.TransactionDefinition;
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
    }

    @Nested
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

        /** A stated limit: Stampede cannot see when such a persistence context began, or what it holds. */
        @Test
        void anEntityManagerThatIsOpenInViewCanStoreAnEntityFromBeforeAnEviction() {
            EntityManagerFactory factory = app.bean(EntityManagerFactory.class);
            try (EntityManager request = factory.createEntityManager()) {
                TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(request));
                table.read(id);
                elsewhere(() -> {
                    books.rename(id);
                    return null;
                });
                books.title(id);
            } finally {
                TransactionSynchronizationManager.unbindResource(factory);
            }
            assertThat(books.title(id)).isEqualTo("old");
        }
    }

    @Nested
    class JpaWithRedis extends TransactionScenarios {
        JpaWithRedis() {
            super(Library.Jpa.class, true);
        }
    }
}
