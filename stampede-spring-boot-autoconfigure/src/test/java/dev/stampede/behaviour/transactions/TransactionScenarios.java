package dev.stampede.behaviour.transactions;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stampede.behaviour.transactions.Library.AfterCommit;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Adds evictions to the calls, so that one set of servers runs both. */
abstract class TransactionScenarios extends TransactionReadScenarios {

    TransactionScenarios(Class<?> access, boolean distributed) {
        super(access, distributed);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTransactionReadsItsOwnWriteAndOthersDoOnlyAfterACommit(boolean commits) {
        books.title(id);
        others.title(id);
        write(status -> {
            books.rename(id);
            assertThat(books.title(id)).isEqualTo("new");
            assertThat(elsewhere(() -> books.title(id))).isEqualTo("old");
            assertThat(elsewhere(() -> others.title(id))).isEqualTo("old");
            if (!commits) {
                status.setRollbackOnly();
            }
        });
        assertEverywhere(commits ? "new" : "old");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReadInsideAnEvictorSeesWhatThatHasWritten(boolean inTransaction) {
        long untouched = library.add();
        books.title(id);
        books.title(untouched);
        Supplier<String> evictor = () -> books.evicting(id, () -> {
            write(status -> table.write(id, "new"));
            return books.title(id) + books.title(untouched);
        });
        assertThat(inTransaction ? template().execute(status -> evictor.get()) : evictor.get())
                .isEqualTo("newold");
        assertThat(library.loads).hasValue(3);
        assertEverywhere("new");
    }

    @Test
    void evictAllWaitsForTheCommitToo() {
        books.title(id);
        write(status -> {
            table.write(id, "new");
            app.stampede().evictAll("titles");
            assertThat(books.title(id)).isEqualTo("new");
            assertThat(elsewhere(() -> others.title(id))).isEqualTo("old");
        });
        assertEverywhere("new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSnapshotFromBeforeAnEvictionIsNotStored(boolean readOnly) {
        TransactionTemplate repeatable = template();
        repeatable.setReadOnly(readOnly);
        repeatable.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
        long canary = library.add();
        books.title(canary);
        repeatable.executeWithoutResult(status -> {
            table.read(id);
            elsewhere(() -> {
                others.rename(id);
                others.rename(canary);
                // Messages arrive in order, so this instance has then heard of both evictions.
                eventually(() -> assertThat(books.title(canary)).isEqualTo("new"));
                return null;
            });
            assertThat(books.title(id)).isEqualTo("old");
        });
        app.awaitIdle();
        assertThat(List.of(books.title(id), others.title(id))).containsOnly("new");
    }

    @Test
    void anEvictorInANewTransactionDoesNotWaitForItsCallers() {
        long later = library.add();
        books.title(id);
        books.title(later);
        write(status -> {
            books.renameInNew(id);
            elsewhere(() -> {
                assertEverywhere("new");
                return null;
            });
            books.rename(later);
            assertThat(elsewhere(() -> books.title(later))).isEqualTo("old");
        });
        assertThat(books.title(later)).isEqualTo("new");
    }

    @Test
    void theListenersOfAnEvictorsOwnTransactionReadTheNewValue() {
        books.title(id);
        AtomicReference<String> seen = new AtomicReference<>();
        books.rename(id, () -> seen.set(books.title(id)));
        assertThat(seen).hasValue("new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anEvictionAfterTheCommitAppliesAtOnce(boolean fromListener) {
        books.title(id);
        AtomicReference<String> seen = new AtomicReference<>();
        Runnable evict = () -> {
            app.stampede().evict("titles", id);
            seen.set(elsewhere(() -> books.title(id)));
        };
        write(status -> {
            table.write(id, "new");
            if (fromListener) {
                app.context().publishEvent(new AfterCommit(evict));
            } else {
                afterCommit(evict);
            }
        });
        assertThat(seen).hasValue("new");
        assertEverywhere("new");
    }

    @Test
    void aCommitThatFailsEvictsAndStoresNothing() {
        books.title(id);
        assertThatThrownBy(() -> write(status -> {
                    books.rename(id);
                    books.calm(id);
                    library.loseCommitReply.set(true);
                }))
                .hasRootCauseMessage("The reply was lost");
        library.loads.set(0);
        books.calm(id);
        assertThat(library.loads).hasValue(1);
        assertEverywhere("new");
    }

    @Test
    void anAsynchronousEvictorThatThrowsStillRollsBack() {
        books.title(id);
        assertThatThrownBy(() -> books.renameLater(id, true).join()).hasMessageContaining("refused");
        assertThatThrownBy(() -> books.failToRename(id)).hasMessage("refused");
        assertEverywhere("old");
        books.renameLater(id, false).join();
        assertEverywhere("new");
    }

    @Test
    void aTransactionWhoseStartWasNotSeenStoresNothingAndStillEvicts() {
        AbstractPlatformTransactionManager manager = app.bean(AbstractPlatformTransactionManager.class);
        Collection<TransactionExecutionListener> listeners = manager.getTransactionExecutionListeners();
        books.title(id);
        manager.setTransactionExecutionListeners(List.of());
        try {
            write(status -> {
                books.calm(id);
                books.rename(id);
                assertThat(elsewhere(() -> books.title(id))).isEqualTo("old");
            });
        } finally {
            manager.setTransactionExecutionListeners(listeners);
        }
        app.awaitIdle();
        assertThat(books.calm(id)).isEqualTo("new");
        assertEverywhere("new");
    }
}
