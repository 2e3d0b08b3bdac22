package dev.stampede.behaviour.lifetimes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.testing.App;
import dev.stampede.testing.RedisServer;
import dev.stampede.testing.Sources;
import dev.stampede.testing.UsesRedis;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two versions of one application on one Redis. A user's name shows which instance's load it came from. */
@UsesRedis
class RollingDeployTest {

    private static final String VERSION = """
            package shop;
            record User(%s) {}
            class Users implements java.util.function.LongFunction<User> {
                int loads;
                @dev.stampede.Coalesced(name = "users", ttl = "1h")
                public User apply(long id) { return new User("load " + ++loads%s); }
            }
            """;

    private static RedisServer redis;
    private static App.Builder first;
    private static App.Builder second;

    @BeforeAll
    static void compile(@TempDir Path directory) throws Exception {
        redis = RedisServer.start();
        first = version(directory.resolve("1"), VERSION.formatted("String name", ""));
        second = version(directory.resolve("2"), VERSION.formatted("String name, boolean blocked", ", true"));
    }

    @AfterAll
    static void stop() {
        redis.close();
    }

    @Test
    void anotherVersionsValueIsAMissAndEitherEvictsBoth() {
        try (App old = first.start();
                App next = second.start()) {
            for (int load = 1; load <= 3; load++) {
                String name = "name=load " + load;
                App.eventually(() -> assertThat(user(old, 1)).isEqualTo("User[" + name + "]"));
                App.eventually(() -> assertThat(user(next, 1)).isEqualTo("User[" + name + ", blocked=true]"));
                (load == 1 ? old : next).stampede().evict("users", 1);
            }
            assertThat(List.of(old.calls("users", "miss"), next.calls("users", "miss")))
                    .containsOnly(3L);
        }
    }

    @Test
    void twoVersionsKeepTheirOwnValuesInRedis() {
        try (App old = first.start();
                App next = second.start();
                App alsoOld = first.start()) {
            user(old, 5);
            old.awaitIdle();
            user(next, 5);
            user(alsoOld, 5);

            assertThat(alsoOld.calls("users", "hit")).isEqualTo(1);
        }
    }

    @Test
    void aShorterTtlIsNotServedValuesThatWereStoredForLonger(@TempDir Path directory) throws Exception {
        App.Builder shorter =
                version(directory, VERSION.formatted("String name", "")).properties("stampede.caches.users.ttl=1m");
        try (App old = first.start();
                App next = shorter.start()) {
            user(old, 4);
            user(next, 4);

            assertThat(next.calls("users", "miss")).isEqualTo(1);
        }
    }

    @Test
    void garbageUnderTheKeyIsAMiss() {
        try (App writer = first.start();
                App reader = first.start();
                App later = first.start()) {
            assertThat(user(writer, 2)).isEqualTo("User[name=load 1]");
            assertThat(user(writer, 3)).isEqualTo("User[name=load 2]");
            writer.awaitIdle();
            Object spoiled = redis.command("EVAL", """
                    local count = 0
                    for _, key in ipairs(redis.call('KEYS', '*')) do
                      if redis.call('TYPE', key).ok == 'hash' then
                        for _, field in ipairs(redis.call('HKEYS', key)) do
                          local text, found = redis.call('HGET', key, field):gsub('load 2', 'load 9')
                          redis.call('HSET', key, field, text)
                          count = count + found
                        end
                      end
                    end
                    return tostring(count)""", "0");
            assertThat(spoiled).hasToString("1");

            assertThat(user(reader, 3)).isEqualTo("User[name=load 1]");
            reader.awaitIdle();
            assertThat(user(later, 3)).isEqualTo("User[name=load 1]");
            assertThat(later.calls("users", "miss")).isZero();
        }
    }

    private static App.Builder version(Path directory, String source) throws Exception {
        ClassLoader loader = Sources.compile(directory, source);
        return App.with(loader.loadClass("shop.Users"))
                .customize(context -> context.setClassLoader(loader))
                .properties("stampede.redis.timeout=20s")
                .redis(redis);
    }

    private static String user(App app, long id) {
        LongFunction<?> users = app.bean(LongFunction.class);
        return users.apply(id).toString();
    }
}
