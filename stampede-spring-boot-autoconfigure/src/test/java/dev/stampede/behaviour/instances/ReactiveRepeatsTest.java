package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import io.r2dbc.spi.ConnectionFactories;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Mono;

/** Many evictions while reactive transactions are open, on a healthy Redis. */
class ReactiveRepeatsTest {

    @Configuration(proxyBeanMethods = false)
    static class Setup {
        @Bean
        ReactiveTransactionManager transactionManager() {
            return new R2dbcTransactionManager(ConnectionFactories.get("r2dbc:h2:mem:///" + UUID.randomUUID()));
        }
    }

    static class Items {
        private final AtomicInteger loads;

        Items(AtomicInteger loads) {
            this.loads = loads;
        }

        /** With a tag, a value in Redis is lost when the log turns over. */
        @Coalesced(name = "items", key = "#id", ttl = "1h", tags = "item")
        public int item(long id) {
            return loads.incrementAndGet();
        }

        @CoalescedEvict(name = "items")
        public void forget(@Each List<Long> ids) {}
    }

    private static final long UNTOUCHED = -1;
    private static final long CANARY = -2;

    private final AtomicInteger loads = new AtomicInteger();
    private RedisServer redis;
    private App a;
    private App b;

    @BeforeEach
    void start() {
        redis = RedisServer.start();
        App.Builder builder = App.with(Setup.class, Items.class)
                .bean("loads", loads)
                .redis(redis)
                .properties("stampede.redis.timeout=10s");
        a = builder.start();
        b = builder.start();
        assertThat(a.bean(Items.class).item(UNTOUCHED)).isEqualTo(1);
        a.awaitIdle();
    }

    @AfterEach
    void stop() {
        a.close();
        b.close();
        redis.close();
    }

    @ParameterizedTest
    @CsvSource({"1, 10100", "50, 2500"})
    void transactionsThatAreOpenMeanwhileRepeatThemAndEvictNothingElse(int open, int evictions) {
        TransactionalOperator operator = TransactionalOperator.create(a.bean(ReactiveTransactionManager.class));
        List<CompletableFuture<String>> ends =
                Stream.generate(CompletableFuture<String>::new).limit(open).toList();
        List<CompletableFuture<String>> transactions = ends.stream()
                .map(end -> operator.transactional(Mono.fromFuture(end)).toFuture())
                .toList();
        a.bean(Items.class).forget(LongStream.range(0, evictions - 1).boxed().toList());
        a.stampede().evict("items", CANARY);
        int beforeCommit = b.bean(Items.class).item(CANARY);

        for (CompletableFuture<String> end : ends) {
            end.complete("");
            // This goes to Redis behind the repeats, so no two transactions' repeats share a backlog.
            a.stampede().evict("items", 0L);
        }
        Calls.results(transactions);

        App.eventually(() -> assertThat(b.bean(Items.class).item(CANARY)).isNotEqualTo(beforeCommit));
        assertThat(a.bean(Items.class).item(UNTOUCHED))
                .as("on the evicting instance")
                .isEqualTo(1);
        // A stop sends whatever is still due.
        a.close();
        assertThat(b.bean(Items.class).item(UNTOUCHED)).as("from Redis").isEqualTo(1);
    }
}
