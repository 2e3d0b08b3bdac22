package dev.stampede.behaviour.transactions;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

/** A table of books in H2, and the beans of an application that reaches it through R2DBC. */
final class ReactiveLibrary {

    private ReactiveLibrary() {}

    static class Database {
        final ConnectionFactory connections =
                ConnectionFactories.get("r2dbc:h2:mem:///" + UUID.randomUUID() + "?options=DB_CLOSE_DELAY=-1");
        final DatabaseClient client = DatabaseClient.create(connections);
        final AtomicInteger loads = new AtomicInteger();
        volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

        Mono<String> read(long id) {
            return client.sql("select title from volume where id = " + id)
                    .map(row -> row.get(0, String.class))
                    .one();
        }

        Mono<String> load(long id) {
            return read(id).delayUntil(title -> {
                CompletableFuture<Void> current = gate;
                loads.incrementAndGet();
                return Mono.fromFuture(current, true);
            });
        }

        Mono<Void> write(long id, String title) {
            return client.sql("merge into volume values(" + id + ", '" + title + "')")
                    .then();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableTransactionManagement
    static class Manager {
        @Bean
        ReactiveTransactionManager transactionManager(Database database) {
            return new R2dbcTransactionManager(database.connections);
        }

        @Bean(defaultCandidate = false)
        ReactiveTransactionManager audit() {
            return new R2dbcTransactionManager(new Database().connections);
        }
    }

    /** Nothing evicts the name "calm". */
    static class Books {
        private final Database database;

        Books(Database database) {
            this.database = database;
        }

        @Coalesced(name = "titles", ttl = "1h")
        public Mono<String> title(long id) {
            return database.load(id);
        }

        @Coalesced(name = "calm", ttl = "1h")
        public Mono<String> calm(long id) {
            return database.load(id);
        }

        @Coalesced(name = "calm", ttl = "1h")
        @Transactional(readOnly = true)
        public Mono<String> transactional(long id) {
            return database.load(id);
        }

        @Coalesced(name = "calm", ttl = "1h")
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public Mono<String> inNew(long id) {
            return database.load(id);
        }

        @CoalescedEvict(name = "titles", key = "#id")
        @Transactional
        public Mono<Void> rename(long id, Mono<?> then) {
            return database.write(id, "new").then(then).then();
        }

        @CoalescedEvict(name = "titles")
        public void forget(long id) {}

        @CoalescedEvict(name = "titles", key = "#id")
        public Mono<String> evicting(long id, Mono<String> work) {
            return work;
        }

        @Transactional
        public Mono<String> inTransaction(Mono<String> work) {
            return work;
        }
    }
}
