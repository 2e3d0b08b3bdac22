package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Counts the keys that one master drops for lack of memory, from {@code INFO}. They may be anybody's keys. */
final class DroppedKeys {

    private static final long PERIOD = SECONDS.toNanos(5);
    private static final Pattern TOTAL = Pattern.compile("\\bevicted_keys:(\\d+)");

    private final IoThread io;
    private final Health health;
    private long pollAt;
    private long lastTotal = Long.MAX_VALUE;

    DroppedKeys(IoThread io, Health health) {
        this.io = io;
        this.health = health;
    }

    void pollIfDue(Connection connection) {
        if (io.now() >= pollAt) {
            poll(connection);
        }
    }

    /** A connection that may not use the command is not asked again. */
    void poll(Connection connection) {
        pollAt = io.now() + PERIOD;
        var unused = connection.send(Command.of("INFO", "stats")).thenAccept(reply -> {
            if (reply.refused()) {
                pollAt = Long.MAX_VALUE;
            } else if (!reply.failed()) {
                count(TOTAL.matcher(reply.text(0)));
            }
        });
    }

    private void count(Matcher stats) {
        if (stats.find()) {
            long total = Long.parseLong(stats.group(1));
            health.countDroppedKeys(Math.max(0, total - lastTotal));
            lastTotal = total;
        }
    }
}
