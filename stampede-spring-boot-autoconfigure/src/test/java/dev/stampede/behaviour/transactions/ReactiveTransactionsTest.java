package dev.stampede.behaviour.transactions;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.transactions.ReactiveLibrary.Books;
import dev.stampede.behaviour.transactions.ReactiveLibrary.Database;
import dev.stampede.behaviour.transactions.ReactiveLibrary.Manager;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.TwoInstances;
import dev.stampede.testing.UsesRedis;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

class ReactiveTransactionsTest {

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Scenarios {
        private final Database database = new Database();
        private final boolean distributed;

        @AutoClose
        private TwoInstances instances;

        private App app;
        private Books books;
        private Books others;
        private long id;

        Scenarios(boolean distributed) {
            this.distributed = distributed;
        }

        @BeforeAll
        void start() {
            await(database.client
                    .sql("create table volume(id bigint primary key, title varchar(20))")
                    .then());
            App.Builder builder = App.with(Manager.class, Books.class).bean("database", database);
            instances = TwoInstances.forTransactions(builder, distributed);
            app = instances.a();
            books = app.bean(Books.class);
            others = instances.b().bean(Books.class);
        }

        @AfterAll
        void openGate() {
            database.gate.complete(null);
        }

        @BeforeEach
        void addBook() {
            database.gate.complete(null);
            await(database.write(++id, "old"));
            database.loads.set(0);
        }

        @ParameterizedTest
        @CsvSource({"true,true", "true,false", "false,true", "false,false"})
        void aTransactionReadsItsOwnWriteAndOthersDoOnlyAfterACommit(boolean annotated, boolean commits) {
            await(books.title(id).then(others.title(id)));
            List<String> seen = new CopyOnWriteArrayList<>();
            Mono<String> work = books.rename(id, Mono.empty())
                    .then(books.title(id).doOnNext(seen::add))
                    .then(outside(others.title(id)).doOnNext(seen::add))
                    .then(commits ? Mono.empty() : Mono.error(new IllegalStateException()));
            await((annotated ? books.inTransaction(work) : operator(false).transactional(work))
                    .onErrorComplete(IllegalStateException.class));

            assertThat(seen).containsExactly("new", "old");
            assertEverywhere(commits ? "new" : "old");
        }

        @ParameterizedTest
        @ValueSource(booleans = {true, false})
        void aMissInAWritingTransactionIsStoredOnlyByACommit(boolean commits) {
            await(operator(false)
                    .execute(status -> {
                        if (!commits) {
                            status.setRollbackOnly();
                        }
                        return database.write(id, "new").then(books.calm(id));
                    })
                    .single());
            app.awaitIdle();
            assertThat(await(others.calm(id))).isEqualTo(commits ? "new" : "old");
            assertThat(database.loads).hasValue(commits ? 1 : 2);
        }

        @Test
        void aResultFromBehindASavepointIsNotStored() {
            Mono<String> nested = operator(new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_NESTED))
                    .execute(status -> {
                        status.setRollbackOnly();
                        return database.write(id, "new").then(books.calm(id));
                    })
                    .single();
            assertThat(await(books.inTransaction(nested))).isEqualTo("new");
            app.awaitIdle();
            assertThat(await(others.calm(id))).isEqualTo("old");
        }

        @Test
        void aSnapshotFromBeforeAnEvictionIsNotStored() {
            // The snapshot is asked for in SQL, which holds for this session alone.
            Mono<String> work = database.client
                    .sql("set session characteristics as transaction isolation level repeatable read")
                    .then()
                    .then(database.read(id))
                    .then(outside(books.rename(id, Mono.empty())))
                    .then(books.title(id));
            assertThat(await(operator(false).transactional(work))).isEqualTo("old");
            app.awaitIdle();
            assertEverywhere("new");
        }

        @Test
        void aTransactionalMethodCoalescesOutsideItsTransaction() {
            database.gate = new CompletableFuture<>();
            List<CompletableFuture<String>> calls = IntStream.range(0, 5)
                    .mapToObj(n -> books.transactional(id).toFuture())
                    .toList();
            app.awaitWaiters("calm", 4);
            database.gate.complete(null);
            assertThat(Calls.results(calls)).containsOnly("old");
            assertThat(database.loads).hasValue(1);
        }

        @Test
        void aMethodInANewTransactionIsStoredWhateverBecomesOfItsCallers() {
            await(operator(false)
                    .execute(status -> {
                        status.setRollbackOnly();
                        return database.write(id, "new").then(books.inNew(id));
                    })
                    .single());
            assertThat(await(others.inNew(id))).isEqualTo("old");
            assertThat(database.loads).hasValue(1);
        }

        @Test
        void aWaiterTakesOverFromACancelledLeader() {
            database.gate = new CompletableFuture<>();
            Disposable leader = operator(true).transactional(books.calm(id)).subscribe();
            eventually(() -> assertThat(database.loads).hasValue(1));
            CompletableFuture<String> waiter =
                    operator(true).transactional(books.calm(id)).toFuture();
            app.awaitWaiters("calm", 1);

            leader.dispose();
            eventually(() -> assertThat(database.loads).hasValue(2));
            database.gate.complete(null);
            assertThat(waiter.join()).isEqualTo("old");
        }

        @Test
        void aCancelledWriterLeavesNothingBehind() {
            database.gate = new CompletableFuture<>();
            Disposable writer = books.rename(id, books.calm(id)).subscribe();
            eventually(() -> assertThat(database.loads).hasValue(1));
            writer.dispose();
            database.gate.complete(null);

            app.awaitIdle();
            assertThat(await(others.calm(id))).isEqualTo("old");
        }

        @Test
        void theCallbacksOfAnEvictorsOwnTransactionReadTheNewValue() {
            await(books.title(id));
            AtomicReference<String> seen = new AtomicReference<>();
            TransactionSynchronization callback = new TransactionSynchronization() {
                @Override
                public Mono<Void> afterCommit() {
                    return books.title(id).doOnNext(seen::set).then();
                }
            };
            await(books.rename(
                    id,
                    TransactionSynchronizationManager.forCurrentTransaction()
                            .doOnNext(manager -> manager.registerSynchronization(callback))));
            assertThat(seen).hasValue("new");
        }

        @ParameterizedTest
        @ValueSource(booleans = {true, false})
        void noOldRowSurvivesTheCommitAfterABlockingEviction(boolean annotated) {
            Runnable evict =
                    annotated ? () -> books.forget(id) : () -> app.stampede().evict("titles", id);
            Mono<String> work =
                    database.write(id, "new").then(Mono.fromRunnable(evict)).then(outside(books.title(id)));
            assertThat(await(books.inTransaction(work))).isEqualTo("old");
            if (distributed) {
                // The commit does not wait for Redis, since Stampede cannot tell that the eviction was its own.
                eventually(() -> assertThat(await(books.title(id))).isEqualTo("new"));
            }
            assertEverywhere("new");
        }

        @Test
        void aLongTransactionAndAnEvictionDoNotStopLaterOnesFromSharing() {
            CompletableFuture<String> end = new CompletableFuture<>();
            CompletableFuture<String> open =
                    operator(true).transactional(Mono.fromFuture(end)).toFuture();
            try {
                await(books.rename(id, Mono.empty()));
                await(operator(true).transactional(books.title(id)));
                app.awaitIdle();
                assertThat(await(operator(true).transactional(books.title(id)))).isEqualTo("new");
                assertThat(database.loads).hasValue(1);
            } finally {
                end.complete("");
                open.join();
            }
        }

        @Test
        void aTransactionAroundAnotherManagersStillCounts() {
            TransactionalOperator audit =
                    TransactionalOperator.create(app.context().getBean("audit", ReactiveTransactionManager.class));
            await(operator(false)
                    .execute(status -> {
                        status.setRollbackOnly();
                        return database.write(id, "new").then(audit.transactional(books.calm(id)));
                    })
                    .single());
            app.awaitIdle();
            assertThat(await(books.calm(id))).isEqualTo("old");
        }

        @Test
        void aReadInsideAnEvictorSeesWhatThatHasWritten() {
            await(books.title(id));
            assertThat(await(books.evicting(id, database.write(id, "new").then(books.title(id)))))
                    .isEqualTo("new");
        }

        private TransactionalOperator operator(boolean readOnly) {
            DefaultTransactionDefinition definition = new DefaultTransactionDefinition();
            definition.setReadOnly(readOnly);
            return operator(definition);
        }

        private TransactionalOperator operator(TransactionDefinition definition) {
            return TransactionalOperator.create(app.bean(ReactiveTransactionManager.class), definition);
        }

        private void assertEverywhere(String title) {
            assertThat(await(books.title(id))).isEqualTo(title);
            eventually(() -> assertThat(await(others.title(id))).isEqualTo(title));
        }

        /** Subscribes without the subscriber's context, and so outside its transaction. */
        private static <T> Mono<T> outside(Mono<T> call) {
            return Mono.fromFuture(call::toFuture);
        }

        private static <T> T await(Mono<T> call) {
            return call.block(Duration.ofSeconds(30));
        }
    }

    @Nested
    class Local extends Scenarios {
        Local() {
            super(false);
        }
    }

    @Nested
    @UsesRedis
    class WithRedis extends Scenarios {
        WithRedis() {
            super(true);
        }
    }
}
