package dev.stampede.behaviour.transactions;

import static dev.stampede.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.transactions.Library.Table;
import dev.stampede.testing.Calls;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.transaction.PlatformTransactionManager;

/** Transactions that take their connection only when they first need it. */
class LazyConnectionsTest extends TransactionFixture {

    @Configuration(proxyBeanMethods = false)
    static class Lazy {
        private final DataSource lazy;

        Lazy(DataSource pool) {
            lazy = new LazyConnectionDataSourceProxy(pool);
        }

        @Bean
        PlatformTransactionManager transactionManager() {
            return new Library.Jdbc().transactionManager(lazy);
        }

        @Bean
        Table table() {
            return new Library.Jdbc().table(lazy);
        }
    }

    LazyConnectionsTest() {
        super(Lazy.class, false);
    }

    @Test
    void callersThatHoldEveryConnectionDoNotWaitForALeaderThatHasYetToTakeOne() {
        CompletableFuture<Void> leadersGate = new CompletableFuture<>();
        library.gate = leadersGate;
        CompletableFuture<String> leader = Calls.async(() -> read(() -> books.calm(id)));
        awaitLoads(1);
        library.gate = CompletableFuture.completedFuture(null);
        try {
            List<CompletableFuture<String>> herd =
                    Calls.herd(Library.CONNECTIONS, n -> read(() -> table.read(id) + books.calm(id)));
            eventually(() -> assertThat(herd).allMatch(CompletableFuture::isDone));
            assertThat(Calls.results(herd)).containsOnly("oldold");
        } finally {
            leadersGate.complete(null);
        }
        assertThat(leader.join()).isEqualTo("old");
    }

    @Test
    void transactionsWithoutAConnectionShareAnyLeadersLoad() {
        library.gate = new CompletableFuture<>();
        CompletableFuture<String> leader = Calls.async(() -> books.calm(id));
        awaitLoads(1);
        List<CompletableFuture<String>> herd = Calls.herd(10, n -> read(() -> books.calm(id)));
        app.awaitWaiters("calm", 10);
        library.gate.complete(null);

        assertThat(Calls.results(herd)).containsOnly(leader.join());
        assertThat(library.loads).hasValue(1);
    }
}
