package dev.stampede.redis;

import dev.stampede.testing.RedisEndpoint;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import org.junit.jupiter.api.AutoClose;

@UsesRedis
class StandaloneTierTest extends TierContract {

    @AutoClose
    private static final RedisServer redis = RedisServer.start();

    @Override
    RedisEndpoint redis() {
        return redis;
    }

    @Override
    List<RedisServer> masters() {
        return List.of(redis);
    }
}
