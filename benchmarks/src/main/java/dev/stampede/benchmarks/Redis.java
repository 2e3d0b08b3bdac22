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

    /** Waits for the writes that libraries send without waiting for them. Many instances are never all silent. */
    static void settle() {
        long now = commands();
        long before = -1;
        for (int round = 0; round < 30 && now != before; round++) {
            before = now;
            Crowd.sleep(30);
            now = commands();
        }
    }

    static void empty(Library library) {
        settle();
        server().command("FLUSHALL");
        if (library == Library.STAMPEDE) {
            // Stampede drops its local entries when it finds its log gone, for which it looks once a second.
            Crowd.sleep(1200);
        }
    }

    /** Returns the sum of {@code MEMORY USAGE} over all keys. */
    static long bytes() {
        String sum = """
                local bytes = 0
                for _, key in ipairs(redis.call('KEYS', '*')) do
                  bytes = bytes + redis.call('MEMORY', 'USAGE', key, 'SAMPLES', 0)
                end
                return tostring(bytes)""";
        return Long.parseLong((String) server().command("EVAL", sum, "0"));
    }

    static Stream<String> info(RedisServer redis, String section, String pattern) {
        return Pattern.compile(pattern)
                .matcher((String) redis.command("INFO", section))
                .results()
                .map(found -> found.group(1));
    }
}
