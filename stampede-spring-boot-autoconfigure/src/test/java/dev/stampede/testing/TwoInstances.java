package dev.stampede.testing;

/** Two instances of an application on a Redis of their own; or, without one, the same instance twice. */
public record TwoInstances(RedisServer redis, App a, App b) implements AutoCloseable {

    public static TwoInstances onRedis(App.Builder application) {
        RedisServer redis = RedisServer.start();
        application.redis(redis);
        return new TwoInstances(redis, application.start(), application.start());
    }

    /** Local copies are not rechecked, so that only a transaction's own eviction removes them. */
    public static TwoInstances forTransactions(App.Builder application, boolean distributed) {
        if (distributed) {
            return onRedis(application.properties("stampede.redis.timeout=10s", "stampede.redis.recheck=1h"));
        }
        App only = application.start();
        return new TwoInstances(null, only, only);
    }

    @Override
    public void close() {
        try (redis;
                a;
                b) {
            a.awaitIdle();
        }
    }
}
