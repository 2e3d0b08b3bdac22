package dev.stampede.behaviour.transactions;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.Calls;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls inside a transaction. */
abstract class TransactionReadScenarios extends TransactionFixture {

    TransactionReadScenarios(Class<?> access, boolean distributed) {
        super(access, distributed);
    }

    @Test
    void aHitIsServedInsideATransaction() {
        books.calm(id);
        write(status -> assertThat(books.calm(id)).isEqualTo("old"));
        assertThat(library.loads).hasValue(1);
    }

    @Test
    void aMissInAWritingTransactionIsStoredAfterTheCommit() {
        write(status -> {
            table.write(id, "new");
            assertThat(books.calm(id)).isEqualTo("new");
        });
        app.awaitIdle();
        assertThat(others.calm(id)).isEqualTo("new");
        assertThat(library.loads).hasValue(1);
    }

    @Test
    void anUncommittedRowReachesNoOtherCaller() {
        library.gate = new CompletableFuture<>();
        CompletableFuture<String> writer = Calls.async(() -> template().execute(status -> {
            status.setRollbackOnly();
            table.write(id, "new");
            return books.calm(id);
        }));
        awaitLoads(1);
        CompletableFuture<String> reader = Calls.async(() -> others.calm(id));
        awaitLoads(2);
        library.gate.complete(null);

        assertThat(writer.join()).isEqualTo("new");
        assertThat(reader.join()).isEqualTo("old");
        assertThat(List.of(books.calm(id), others.calm(id))).containsOnly("old");
    }

    @Test
    void aRolledBackResultIsNotStored() {
        write(status -> {
            table.write(id, "new");
            books.calm(id);
            status.setRollbackOnly();
        });
        assertThat(List.of(books.calm(id), others.calm(id))).containsOnly("old");
    }

    @Test
    void readOnlyTransactionsShareOneLoad() {
        library.gate = new CompletableFuture<>();
        List<CompletableFuture<String>> herd = Calls.herd(Library.CONNECTIONS, n -> read(() -> books.calm(id)));
        app.awaitWaiters("calm", Library.CONNECTIONS - 1);
        library.gate.complete(null);

        assertThat(Calls.results(herd)).containsOnly("old");
        assertThat(others.calm(id)).isEqualTo("old");
        assertThat(library.loads).hasValue(1);
    }

    @Test
    void callersThatHoldEveryConnectionDoNotWaitForALeaderThatNeedsOne() {
        CompletableFuture<Void> leadersGate = new CompletableFuture<>();
        library.gate = leadersGate;
        CompletableFuture<String> leader = Calls.async(() -> books.calm(id));
        awaitLoads(1);
        library.gate = CompletableFuture.completedFuture(null);
        try {
            List<CompletableFuture<String>> herd = Calls.herd(
                    3 * Library.CONNECTIONS,
                    n -> n % 2 == 0 ? read(app, () -> books.calm(id)) : read(second, () -> others.calm(id)));
            eventually(() -> assertThat(herd).allMatch(CompletableFuture::isDone));
            assertThat(Calls.results(herd)).containsOnly("old");
        } finally {
            leadersGate.complete(null);
        }
        assertThat(leader.join()).isEqualTo("old");
    }

    @Test
    void hitsAndWaitersOfATransactionalMethodTakeNoConnection() {
        library.gate = new CompletableFuture<>();
        library.connectionsTaken.set(0);
        List<CompletableFuture<String>> herd = Calls.herd(20, n -> books.transactional(id));
        app.awaitWaiters("calm", 19);
        library.gate.complete(null);

        assertThat(Calls.results(herd)).containsOnly("old");
        assertThat(List.of(books.transactional(id), others.transactional(id))).containsOnly("old");
        assertThat(library.connectionsTaken).hasValue(1);
    }

    @Test
    void aMethodThatSuspendsTheTransactionIsStoredWhateverBecomesOfIt() {
        write(status -> {
            table.write(id, "new");
            assertThat(List.of(books.inNew(id), books.inNone(id))).containsOnly("old");
            status.setRollbackOnly();
        });
        assertThat(List.of(others.inNew(id), others.inNone(id))).containsOnly("old");
        assertThat(library.loads).hasValue(2);
    }

    @Test
    void whatAnAfterCommitCallbackReadsIsNotStored() {
        write(status -> afterCommit(() -> {
            table.write(id, "unsaved");
            assertThat(books.calm(id)).isEqualTo("unsaved");
            table.write(id, "old");
        }));
        app.awaitIdle();
        assertThat(books.calm(id)).isEqualTo("old");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFutureStartsInTheTransactionAndMayEndAfterIt(boolean commits) {
        library.gate = new CompletableFuture<>();
        CompletableFuture<String> title = template().execute(status -> {
            table.write(id, "new");
            if (!commits) {
                status.setRollbackOnly();
            }
            return books.later(id);
        });
        library.gate.complete(null);

        assertThat(title.join()).isEqualTo("new");
        app.awaitIdle();
        assertThat(others.later(id).join()).isEqualTo(commits ? "new" : "old");
        assertThat(library.loads).hasValue(commits ? 1 : 2);
    }
}
