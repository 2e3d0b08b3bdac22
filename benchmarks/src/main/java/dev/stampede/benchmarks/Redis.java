package dev.stampede.benchmarks;

import dev.stampede.testing.RedisServer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.util.function.SingletonSupplier;

/** This JVM's Redis, which starts on first use and ends with the JVM. */
final class Redis {

    private static final SingletonSupplier<RedisServer> SERVER = SingletonSupplier.of(RedisServer::start);

    private Redis() {}

    static RedisServer server() {
        return SERVER.obtain();
    }

    /** Returns the commands run so far, with those inside scripts and without the INFO that counts them. */
    static long commands() {
        return info(server(), "commandstats", "cmdstat_(?!info:)[^:]+:calls=(\\d+)")
                .mapToLong(Long::parseLong)
                .sum();
    }

    /** Waits for the writes that libraries send without waiting for them. */
    static void settle() {
        for (long before = -1, now = commands(); now != before; now = commands()) {
            before = now;
            Crowd.sleep(30);
        }
    }

    static void empty() {
        settle();
        server().command("FLUSHALL");
    }

    static Stream<String> info(RedisServer redis, String section, String pattern) {
        return Pattern.compile(pattern)
                .matcher((String) redis.command("INFO", section))
                .results()
                .map(found -> found.group(1));
    }
}
