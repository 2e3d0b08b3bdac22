package dev.stampede.redis;

import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisSentinel;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import org.junit.jupiter.api.AutoClose;

@UsesRedis
class SentinelTierTest extends TierContract {

    @AutoClose
    private static final RedisSentinel redis = RedisSentinel.start();

    @Override
    RedisEndpoint redis() {
        return redis;
    }

    @Override
    List<RedisServer> masters() {
        return List.of(redis.master());
    }
}
