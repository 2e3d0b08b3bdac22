package dev.stampede.behaviour.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.history.Source.Database;
import dev.stampede.core.Engine;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.core.remote.RemoteTier.Urgency;
import dev.stampede.testing.App;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Three instances and their Redis. */
final class Fleet implements AutoCloseable {

    static final Set<Integer> INSTANCES = Set.of(0, 1, 2);
    static final int SIZE = INSTANCES.size();
    static final Duration RECHECK = Duration.ofMillis(200);
    static final Duration TIMEOUT = Duration.ofMillis(150);
    static final Duration LEASE = Duration.ofSeconds(1);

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
        App app = App.with(Items.class, Pages.class)
                .bean("source", source)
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

    /** Returns the number of Redis steps that have failed. */
    long errors() {
        return apps.stream()
                .mapToLong(app -> app.bean(RemoteTier.class).errors())
                .sum();
    }

    /** Makes one round trip to the master of the eviction log, from which the instance itself learns nothing. */
    static boolean ping(App app) {
        return app.bean(RemoteTier.class).read(0, 0, Urgency.BACKGROUND).join() != null;
    }

    /** Waits until an instance uses every master. */
    static void awaitRedis(App app) {
        App.eventually(() -> assertThat(ping(app) && app.bean(RemoteTier.class).isUp())
                .as("Redis is up")
                .isTrue());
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
