package dev.stampede.behaviour.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Coalesced;
import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.UsesRedis;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The eviction of a tag deletes nothing in Redis, so the next call finds the old value there. */
@UsesRedis
class EvictedTagTest {

    static class Shelves {
        private final AtomicInteger loads;

        Shelves(AtomicInteger loads) {
            this.loads = loads;
        }

        @Coalesced(name = "shelves", key = "#id", tags = "#result", ttl = "1h")
        public String shelf(int id) {
            return "product " + loads.incrementAndGet();
        }
    }

    private final AtomicInteger loads = new AtomicInteger();

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    private final App.Builder application = App.with(Shelves.class)
            .bean("loads", loads)
            .redis(redis)
            .properties("stampede.redis.timeout=30s", "stampede.redis.recheck=1000h");

    @Test
    void theReloadTakesOneScriptForItsLeaseAndOneForItsResult() {
        try (App app = application.start()) {
            app.stampede().evictTags(store(app));
            redis.command("CONFIG", "RESETSTAT");

            assertThat(store(app)).isEqualTo("product 2");

            assertThat((String) redis.command("INFO", "commandstats")).contains("cmdstat_evalsha:calls=2,");
        }
    }

    @Test
    void aNewerValueWithoutTheTagIsTakenAndItsLeaseFreed() {
        try (App a = application.start();
                App b = application.start()) {
            String oldTag = store(a);
            b.stampede().evict("shelves", 1);
            assertThat(store(b)).isEqualTo("product 2");
            String hash = redis.strings("KEYS", "stampede:test:shelves:*").get(0);
            List<String> withoutLease = redis.strings("HKEYS", hash);
            a.stampede().evictTags(oldTag);

            assertThat(store(a)).isEqualTo("product 2");

            App.eventually(
                    () -> assertThat(redis.strings("HKEYS", hash)).containsExactlyInAnyOrderElementsOf(withoutLease));
        }
    }

    private static String store(App app) {
        String shelf = app.bean(Shelves.class).shelf(1);
        app.awaitIdle();
        return shelf;
    }
}
