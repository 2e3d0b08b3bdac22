package dev.stampede.behaviour.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** What a read-write transaction has loaded serves its own later calls. */
class OwnResultsTest extends TransactionFixture {

    OwnResultsTest() {
        super(Library.Jdbc.class, false);
    }

    private void readOften(String expected) {
        for (int call = 0; call < 1000; call++) {
            assertThat(books.title(id)).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aKeyLoadsOnceUntilTheTransactionEvictsIt(boolean cold) {
        if (!cold) {
            books.title(id);
        }
        write(status -> {
            readOften("old");
            assertThat(library.loads).hasValue(1);

            books.rename(id);
            readOften("new");
            assertThat(library.loads).hasValue(2);

            books.evicting(id, () -> {
                table.write(id, "newer");
                assertThat(books.title(id)).isEqualTo("newer");
                table.write(id, "newest");
                return "";
            });
            readOften("newest");
            assertThat(library.loads).hasValue(4);
            assertThat(elsewhere(() -> books.title(id))).isEqualTo("old");
        });
        assertEverywhere("newest");
    }

    @Test
    void anEvictionByAnotherCallerEndsIt() {
        write(status -> {
            readOften("old");
            elsewhere(() -> {
                books.rename(id);
                return "";
            });
            readOften("new");
        });
        assertThat(library.loads).hasValue(2);
    }

    @Test
    void aRollbackToASavepointEndsIt() {
        write(status -> {
            Object savepoint = status.createSavepoint();
            table.write(id, "new");
            assertThat(books.title(id)).isEqualTo("new");
            status.rollbackToSavepoint(savepoint);
            assertThat(books.title(id)).isEqualTo("old");
        });
    }

    @Test
    void aNewTransactionInsideDoesNotGetIt() {
        TransactionTemplate inner = template();
        inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        write(status -> {
            table.write(id, "new");
            assertThat(books.title(id)).isEqualTo("new");
            inner.executeWithoutResult(own -> assertThat(books.title(id)).isEqualTo("old"));
            status.setRollbackOnly();
        });
    }
}
