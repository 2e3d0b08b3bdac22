package dev.stampede.behaviour.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.history.Source.Database;
import dev.stampede.core.Engine;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.testing.App;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Three instances and their Redis. */
final class Fleet implements AutoCloseable {

    static final Set<Integer> INSTANCES = Set.of(0, 1, 2);
    static final int SIZE = INSTANCES.size();

    /** The number of an instance that joins for one episode. */
    static final int VISITOR = SIZE;

    static final Duration RECHECK = Duration.ofMillis(200);
    static final Duration TIMEOUT = Duration.ofMillis(150);
    static final Duration LEASE = Duration.ofSeconds(1);

    /** How many records of the log an instance applies to what it has loaded before it reached Redis. */
    private static final int REPLAYED_RECORDS = 5000;

    final Servers servers;
    final List<App> apps = new ArrayList<>();

    private long lastId;

    Fleet(String topology) {
        servers = Servers.start(topology);
        for (int instance = 0; instance < SIZE; instance++) {
            apps.add(start(instance));
        }
    }

    /** Starts an instance, which the caller closes. */
    App start(int instance) {
        Source source = new Source(instance);
        Plug plug = new Plug();
        App app = App.with(Items.class, Pages.class)
                .bean("source", source)
                .bean("plug", plug)
                .customize(context -> context.registerBean(
                        ClientResources.class, plug::resources, bean -> bean.setDestroyMethodName("shutdown")))
                .redis(servers.endpointOf(instance))
                .properties(
                        "stampede.redis.recheck=" + RECHECK,
                        "stampede.redis.timeout=" + TIMEOUT,
                        "stampede.redis.lease=" + LEASE)
                .start();
        source.watch(app.bean(Engine.class));
        return app;
    }

    long newId() {
        return ++lastId;
    }

    void use(Database database) {
        apps.forEach(app -> app.bean(Source.class).use(database));
    }

    /** Makes one round trip to the master of the eviction log, from which the instance itself learns nothing. */
    static boolean ping(App app) {
        return app.bean(RemoteTier.class).read(0, 0).join() != null;
    }

    /** Waits until an instance uses every master. */
    static void awaitRedis(App app) {
        App.eventually(() -> assertThat(ping(app) && app.bean(RemoteTier.class).isUp())
                .as("Redis is up")
                .isTrue());
    }

    /** Puts records that reach no entry between the evictions so far and an instance that joins next. */
    void fillLog() {
        App writer = apps.get(0);
        writer.stampede()
                .evictTags(Stream.generate(() -> "unused:" + newId())
                        .limit(REPLAYED_RECORDS)
                        .toArray(String[]::new));
        writer.awaitIdle();
    }

    /** Waits until all instances are seen to share a load. */
    void awaitSharing() {
        use(Database.sound(Map.of()));
        apps.forEach(Fleet::awaitRedis);
        App.eventually(() -> {
            long id = newId();
            assertThat(apps.stream()
                            .map(app -> app.bean(Items.class).lasting(id))
                            .distinct())
                    .as("loads of one key")
                    .hasSize(1);
        });
    }

    @Override
    public void close() {
        try (servers) {
            apps.forEach(App::close);
        }
    }
}
