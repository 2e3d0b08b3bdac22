package dev.stampede.behaviour.transactions;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.transactions.Library.Books;
import dev.stampede.behaviour.transactions.Library.Table;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.TwoInstances;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** An application with thread-bound transactions, and a new book for each test. With Redis the other callers are on a second instance. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TransactionFixture {

    final Library library = new Library();
    App app;
    Books books;
    Books others;
    Table table;
    long id;
    private final Class<?> access;
    private final boolean distributed;

    @AutoClose
    private TwoInstances instances;

    App second;

    TransactionFixture(Class<?> access, boolean distributed) {
        this.access = access;
        this.distributed = distributed;
    }

    @BeforeAll
    void start() {
        instances = TwoInstances.forTransactions(library.application(access), distributed);
        app = instances.a();
        second = instances.b();
        books = app.bean(Books.class);
        others = second.bean(Books.class);
        table = app.bean(Table.class);
    }

    @AfterAll
    void noResourceStaysBound() {
        assertThat(TransactionSynchronizationManager.getResourceMap()).isEmpty();
    }

    @BeforeEach
    void addBook() {
        id = library.add();
        library.loads.set(0);
    }

    @AfterEach
    void openGate() {
        library.gate.complete(null);
        app.awaitIdle();
    }

    TransactionTemplate template() {
        return new TransactionTemplate(app.bean(PlatformTransactionManager.class));
    }

    void write(Consumer<TransactionStatus> work) {
        template().executeWithoutResult(work);
    }

    String read(Supplier<String> work) {
        return read(app, work);
    }

    static String read(App on, Supplier<String> work) {
        TransactionTemplate template = new TransactionTemplate(on.bean(PlatformTransactionManager.class));
        template.setReadOnly(true);
        return template.execute(status -> work.get());
    }

    void awaitLoads(int loads) {
        eventually(() -> assertThat(library.loads).hasValue(loads));
    }

    void assertEverywhere(String title) {
        assertThat(books.title(id)).isEqualTo(title);
        eventually(() -> assertThat(others.title(id)).isEqualTo(title));
    }

    static String elsewhere(Supplier<String> call) {
        return Calls.async(call::get).join();
    }

    static void afterCommit(Runnable action) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                action.run();
            }
        });
    }
}
