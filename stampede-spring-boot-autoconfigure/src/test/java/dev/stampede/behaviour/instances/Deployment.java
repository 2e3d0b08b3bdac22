package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.TimeSource;
import dev.stampede.behaviour.instances.Database.Gate;
import dev.stampede.behaviour.instances.Instance.Prices;
import dev.stampede.testing.App;
import dev.stampede.testing.Calls;
import dev.stampede.testing.FaultProxy;
import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An application of several instances with one database and one Redis. Unless a test says otherwise no step times out,
 * no lease lapses and no copy is rechecked, so that none of these can happen by chance or hide a fault.
 */
final class Deployment implements AutoCloseable {

    /** A call whose load has read its row and is held. */
    record Held(CompletableFuture<Integer> call, Gate gate) {

        int finish() {
            gate.open();
            return call.join();
        }
    }

    final Database database = new Database();
    final RedisServer redis;

    private final List<Instance> instances = new ArrayList<>();
    private final List<RedisEndpoint> endpoints = new ArrayList<>();
    private final App.Builder builder = App.with(Prices.class)
            .bean("database", database)
            .properties(
                    "stampede.defaults.timeout=5m",
                    "stampede.redis.timeout=30s",
                    "stampede.redis.lease=90s",
                    "stampede.redis.recheck=1000h");
    private TimeSource time = System::nanoTime;

    Deployment(String... redisArguments) {
        redis = own(RedisServer.start(redisArguments));
        builder.customize(context -> context.getBeanFactory().registerSingleton("time", time));
    }

    /** Sets properties for the instances that start from now on. */
    Deployment with(String... properties) {
        builder.properties(properties);
        return this;
    }

    /** Sets the clock of the instances that start from now on. */
    Deployment with(TimeSource time) {
        this.time = time;
        return this;
    }

    /** Returns the description of the instances that start from now on. */
    App.Builder application() {
        return builder;
    }

    /** Closes the endpoint with the shop. */
    <T extends RedisEndpoint> T own(T endpoint) {
        endpoints.add(endpoint);
        return endpoint;
    }

    FaultProxy proxy() {
        return own(FaultProxy.to(redis));
    }

    Instance start() {
        return start(redis);
    }

    List<Instance> start(int count) {
        return Stream.generate(this::start).limit(count).toList();
    }

    Instance start(RedisEndpoint endpoint) {
        Instance instance = startWithoutWaiting(endpoint);
        instance.awaitRedis(true);
        return instance;
    }

    Instance startWithoutWaiting(RedisEndpoint endpoint) {
        Instance instance = new Instance(builder.redis(endpoint).start());
        instances.add(instance);
        return instance;
    }

    Held hold(Instance instance, String id) {
        Gate gate = database.hold();
        CompletableFuture<Integer> call = Calls.async(() -> instance.price(id));
        gate.awaitLoad();
        return new Held(call, gate);
    }

    /** Returns how many scripts Redis has been asked to run. */
    long scriptsRun() {
        return Pattern.compile("cmdstat_eval(?:sha)?:calls=(\\d+)")
                .matcher((String) redis.command("INFO", "commandstats"))
                .results()
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .sum();
    }

    /** Waits until one load of a new key serves all of these. */
    void awaitSharing(Instance... sharers) {
        App.eventually(() -> {
            String id = UUID.randomUUID().toString();
            Stream.of(sharers).forEach(instance -> instance.price(id));
            assertThat(database.loads(id)).as("loads of one key").isOne();
        });
    }

    /** Checks, on a cold key, that B waits for A's load and learns of A's evictions. */
    void assertCooperation(Instance a, Instance b, String id) {
        Held leader = hold(a, id);
        CompletableFuture<Integer> waiter = b.waitFor(id);
        assertThat(leader.finish()).isEqualTo(10);
        assertThat(waiter.join()).isEqualTo(10);
        assertThat(database.loads(id)).isOne();

        a.prices().change(id, 11);
        assertThat(a.price(id)).isEqualTo(11);
        b.awaitPrice(id, 11);
        a.prices().changeAndEvictAll(id, 12);
        b.awaitPrice(id, 12);
        assertThat(a.price(id)).isEqualTo(12);
        assertThat(database.loads(id)).isEqualTo(3);
    }

    @Override
    public void close() {
        try {
            instances.forEach(instance -> instance.app().close());
        } finally {
            endpoints.forEach(RedisEndpoint::close);
        }
    }
}
