package dev.stampede.behaviour.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.behaviour.history.Source.Database;
import dev.stampede.core.remote.RemoteTier;
import dev.stampede.testing.App;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Three instances, each behind a proxy of its own to one Redis. */
final class Fleet implements AutoCloseable {

    static final int SIZE = 3;
    static final Duration RECHECK = Duration.ofMillis(150);
    static final Duration LEASE = Duration.ofSeconds(1);

    final RedisServer redis = RedisServer.start();
    final List<FaultProxy> proxies = new ArrayList<>();
    final List<App> apps = new ArrayList<>();

    private long lastId;

    Fleet() {
        for (int instance = 0; instance < SIZE; instance++) {
            proxies.add(FaultProxy.to(redis));
            apps.add(App.with(Items.class)
                    .bean("source", new Source(instance))
                    .redis(proxies.get(instance))
                    .properties("stampede.redis.recheck=" + RECHECK, "stampede.redis.lease=" + LEASE)
                    .start());
        }
    }

    long newId() {
        return ++lastId;
    }

    void use(Database database) {
        apps.forEach(app -> app.bean(Source.class).use(database));
    }

    /** Returns the number of failed Redis steps of each instance. */
    List<Long> errors() {
        return apps.stream().map(app -> app.bean(RemoteTier.class).errors()).toList();
    }

    /** Waits until all instances are seen to share a load, and returns their errors from before they did. */
    List<Long> awaitSharing() {
        use(Database.sound(Map.of()));
        List<Long> errors = new ArrayList<>();
        App.eventually(() -> {
            errors.clear();
            errors.addAll(errors());
            long id = newId();
            assertThat(apps.stream()
                            .map(app -> app.bean(Items.class).lasting(id))
                            .distinct())
                    .as("loads of one key")
                    .hasSize(1);
        });
        return errors;
    }

    @Override
    public void close() {
        try (redis) {
            apps.forEach(App::close);
        } finally {
            proxies.forEach(FaultProxy::close);
        }
    }
}
