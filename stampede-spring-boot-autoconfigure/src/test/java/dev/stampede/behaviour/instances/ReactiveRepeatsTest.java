package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.CoalescedEvict;
import dev.stampede.Each;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import io.r2dbc.spi.ConnectionFactories;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Mono;

/** Many evictions while reactive transactions are open, on a healthy Redis. */
@UsesRedis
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

        /** With a tag, a value in Redis is lost when an instance has forgotten evictions that came after it. */
        @Coalesced(name = "items", key = "#id", ttl = "1h", tags = "item")
        public int item(long id) {
            return loads.incrementAndGet();
        }

        @CoalescedEvict(name = "items")
        public void forget(@Each List<Long> ids) {}
    }

    private static final long UNTOUCHED = -1;
    private static final long CANARY = -2;
    private static final long OTHER = -3;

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
        // This record is the first to leave a log that turns over, and the value is older.
        a.stampede().evict("items", OTHER);
    }

    @AfterEach
    void stop() {
        a.close();
        b.close();
        redis.close();
    }

    @Test
    void eachCommitEvictsHereAtOnceHoweverManyRepeatsCameBefore() {
        List<CompletableFuture<String>> ends = ends(5);
        List<CompletableFuture<String>> transactions = beginTransactions(ends);
        a.bean(Items.class).forget(LongStream.range(0, 2500).boxed().toList());

        for (int i = 0; i < ends.size(); i++) {
            int beforeCommit = a.bean(Items.class).item(0);
            ends.get(i).complete("");
            transactions.get(i).join();
            assertThat(a.bean(Items.class).item(0)).isNotEqualTo(beforeCommit);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 10100", "50, 2500"})
    void transactionsThatAreOpenMeanwhileRepeatThemAndEvictNothingElse(int open, int evictions) {
        List<CompletableFuture<String>> ends = ends(open);
        List<CompletableFuture<String>> transactions = beginTransactions(ends);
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

    private static List<CompletableFuture<String>> ends(int count) {
        return Stream.generate(CompletableFuture<String>::new).limit(count).toList();
    }

    /** Begins a transaction on A for each future, which commits when that completes. */
    private List<CompletableFuture<String>> beginTransactions(List<CompletableFuture<String>> ends) {
        TransactionalOperator operator = TransactionalOperator.create(a.bean(ReactiveTransactionManager.class));
        return ends.stream()
                .map(end -> operator.transactional(Mono.fromFuture(end)).toFuture())
                .toList();
    }
}
