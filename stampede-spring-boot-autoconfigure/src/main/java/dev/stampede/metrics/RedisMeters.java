package dev.stampede.metrics;

import dev.stampede.redis.RedisTier;
import dev.stampede.redis.transport.RedisStatus;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.ToDoubleFunction;

/** The meters of the connection to Redis. */
record RedisMeters(RedisTier tier) implements MeterBinder {

    @Override
    public void bindTo(MeterRegistry registry) {
        Gauge.builder("stampede.redis.up", tier, redis -> redis.isUp() ? 1 : 0)
                .description("1 while calls use every master, 0 during an outage")
                .register(registry);
        masters(registry, "up", RedisStatus::mastersUp);
        masters(registry, "slow", RedisStatus::mastersSlow);
        masters(registry, "down", RedisStatus::mastersDown);
        counter(registry, "outages", "Times that calls stopped using every master", RedisStatus::outages);
        counter(registry, "errors", "Redis steps that failed or timed out", RedisStatus::errors);
        counter(registry, "dropped.keys", "Keys that Redis dropped for lack of memory", RedisStatus::droppedKeys);
    }

    private void masters(MeterRegistry registry, String state, ToDoubleFunction<RedisStatus> count) {
        Gauge.builder("stampede.redis.masters", tier, redis -> count.applyAsDouble(redis.status()))
                .description("Redis masters, by their state as this instance sees it")
                .tag("state", state)
                .register(registry);
    }

    private void counter(MeterRegistry registry, String name, String description, ToDoubleFunction<RedisStatus> count) {
        FunctionCounter.builder("stampede.redis." + name, tier, redis -> count.applyAsDouble(redis.status()))
                .description(description)
                .register(registry);
    }
}
