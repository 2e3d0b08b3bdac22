package dev.stampede.testing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.data.redis.core.StringRedisTemplate;

@UsesRedis
class RedisEndpointsTest {

    @Test
    void aServerServesThroughTheProxyAndRestartsEmpty() {
        try (var server = RedisServer.start();
                var proxy = FaultProxy.to(server)) {
            server.pause();
            server.resume();
            assertServes(proxy);
            server.restart();
            assertThat(server.strings("KEYS", "*")).isEmpty();
        }
    }

    @Test
    void aClusterServes() {
        try (var cluster = RedisCluster.start()) {
            assertServes(cluster);
        }
    }

    @Test
    void aSentinelServesAfterAFailover() {
        try (var sentinel = RedisSentinel.start()) {
            sentinel.failOver();
            assertServes(sentinel);
        }
    }

    private static void assertServes(RedisEndpoint endpoint) {
        var factory = endpoint.connectionFactory();
        assertThat(new StringRedisTemplate(factory).opsForValue().increment("n"))
                .isEqualTo(1);
        factory.destroy();
    }
}
