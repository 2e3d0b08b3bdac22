package dev.stampede.behaviour.shapes;

import dev.stampede.testing.App;
import dev.stampede.testing.FakeTime;
import dev.stampede.testing.RedisServer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** The instances of an application with their clock, database and Redis. Only with a Redis that is up are there two. */
public final class Site implements AutoCloseable {

    public enum Tier {
        LOCAL,
        REDIS,
        REDIS_DOWN
    }

    public final Database database = new Database();
    public final FakeTime time = new FakeTime();
    public final App a;
    public final App b;
    final RedisServer redis;
    private final Tier tier;

    public Site(Tier tier, App.Builder app) {
        this.tier = tier;
        app.bean("database", database).bean("time", time);
        redis = tier == Tier.LOCAL ? null : RedisServer.start();
        if (redis != null) {
            app.redis(redis);
        }
        if (tier == Tier.REDIS) {
            app.properties("stampede.redis.timeout=2s");
        }
        a = app.start();
        b = tier == Tier.REDIS ? app.start() : a;
        if (tier == Tier.REDIS_DOWN) {
            redis.kill();
        }
    }

    /** Returns each way at each site, for a parameterized test. */
    static Stream<Arguments> pair(List<Way> ways, List<Site> sites) {
        return sites.stream().flatMap(site -> ways.stream().map(way -> Arguments.of(way, site)));
    }

    /** Returns how many calls are waiting, on all instances. */
    long waiters(String name) {
        return Stream.of(a, b)
                .distinct()
                .mapToLong(app -> app.meters(name).waiters())
                .sum();
    }

    /** Ends what a test left running, so that the next finds the site idle. */
    void settle() {
        database.disconnect();
        a.awaitIdle();
        b.awaitIdle();
    }

    @Override
    public void close() {
        try (redis;
                a;
                b) {
            database.disconnect();
        }
    }

    @Override
    public String toString() {
        return tier.toString();
    }
}
