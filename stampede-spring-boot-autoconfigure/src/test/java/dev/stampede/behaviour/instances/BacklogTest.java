package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.UsesRedis;
import dev.stampede.testing.Warnings;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.EnableCaching;
import reactor.core.publisher.Mono;

/** Evictions that wait for Redis take no other entry with them, unless there are more than the log holds. */
@UsesRedis
class BacklogTest {

    @EnableCaching
    static class Stock {
        private final Database database;

        Stock(Database database) {
            this.database = database;
        }

        @Coalesced(name = "stock", key = "#id", ttl = "1h", tags = "'stock:' + #id")
        public int stock(String id) {
            return database.load(id);
        }

        @CacheEvict(cacheNames = "stock", key = "#id", beforeInvocation = true)
        public Mono<String> sell(String id) {
            return Mono.just(id);
        }
    }

    @AutoClose
    private final Deployment deployment =
            new Deployment().with("stampede.spring-cache.enabled=true", "stampede.defaults.ttl=1h");

    @AutoClose
    private final Warnings warnings = new Warnings();

    private final FaultProxy proxy = deployment.proxy();

    BacklogTest() {
        deployment.application().customize(context -> context.registerBean(Stock.class));
    }

    @Test
    void anOutageKeepsAsManyEvictionsAsTheLogHolds() {
        Instance a = deployment.start(proxy);
        Instance b = deployment.start();
        List.of("untouched", "last").forEach(id -> stock(b, id));

        proxy.cut();
        a.awaitRedis(false);
        IntStream.range(0, 10_001).forEach(i -> {
            a.app().stampede().evict("stock", "key " + i);
            a.app().stampede().evictTags("tag " + i);
        });
        deployment.database.set("last", 11);
        a.app().stampede().evict("stock", "last");
        proxy.heal();

        App.eventually(() -> assertThat(stock(b, "last")).isEqualTo(11));
        awaitRecords(20_003);
        assertUntouched(a, b);
    }

    @Test
    void pastThatTheLargestNameIsEvictedWithOneWarning() {
        Instance a = deployment.with("stampede.redis.log-size=1000").start(proxy);
        Instance b = deployment.start();
        stock(b, "key 0");
        b.store("untouched");

        proxy.cut();
        a.awaitRedis(false);
        deployment.database.set("key 0", 11);
        IntStream.range(0, 10).forEach(i -> a.prices().change("price " + i, 11));
        IntStream.range(0, 991).forEach(i -> a.app().stampede().evict("stock", "key " + i));
        App.eventually(() -> assertThat(warnings.about("all of 'stock'")).isNotEmpty());
        proxy.heal();

        App.eventually(() -> assertThat(stock(b, "key 0")).isEqualTo(11));
        b.price("untouched");
        assertThat(deployment.database.loads("untouched")).isOne();
        assertThat(warnings.about("evictions are waiting")).hasSize(1);
    }

    @Test
    void evictionsThatNobodyWaitsForAreAllSentHoweverManyAreUnderWay() {
        Instance a = deployment.start(proxy);
        Instance b = deployment.start();
        stock(b, "untouched");

        IntStream.range(0, 30_000)
                .forEach(i -> a.app().bean(Stock.class).sell("key " + i).subscribe());

        awaitRecords(30_000);
        assertUntouched(a, b);
    }

    /** The ACL stands in for a master of a Cluster that stays down: it refuses every deletion of one name. */
    @Test
    void evictionsThatKeepFailingHoldUpNoOther() {
        deployment.redis.command("ACL SETUSER default resetkeys ~stampede:test:#* ~stampede:test:prices*".split(" "));
        Instance a = deployment.start(proxy);
        Instance b = deployment.start();
        b.store("changed");
        IntStream.range(0, 10_000)
                .forEach(i -> a.app().bean(Stock.class).sell("key " + i).subscribe());
        awaitRecords(10_000);

        proxy.cut();
        a.awaitRedis(false);
        a.prices().change("changed", 11);
        proxy.heal();

        b.awaitPrice("changed", 11);
    }

    private void assertUntouched(Instance a, Instance b) {
        List.of(a, b).forEach(instance -> stock(instance, "untouched"));
        assertThat(deployment.database.loads("untouched")).isOne();
        assertThat(warnings.about("evictions are waiting")).isEmpty();
    }

    /** The log's hash has a field for each record, and one more. */
    private void awaitRecords(long count) {
        App.eventually(() -> assertThat((Long) deployment.redis.command("HLEN", "stampede:test:#log"))
                .isGreaterThan(count));
    }

    private static int stock(Instance instance, String id) {
        return instance.app().bean(Stock.class).stock(id);
    }
}
