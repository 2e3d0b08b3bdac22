package dev.stampede.behaviour.mappings;

import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Runs the same programs on hits that come from Redis. */
@UsesRedis
class RedisJpaDifferentialTest extends JpaDifferentialTest {

    private RedisServer redis;

    @BeforeAll
    @Override
    void start() {
        redis = RedisServer.start();
        App.Builder application = JpaApp.mapping(Book.MAPPED).redis(redis).properties("stampede.redis.timeout=20s");
        filler = new JpaApp(application);
        reader = new JpaApp(application);
    }

    @AfterAll
    @Override
    void stop() {
        filler.close();
        reader.close();
        redis.close();
    }
}
