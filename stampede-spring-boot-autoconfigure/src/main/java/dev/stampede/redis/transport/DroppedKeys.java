package dev.stampede.redis.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Counts the keys that one master drops for lack of memory, from {@code INFO}. They may be anybody's keys. */
final class DroppedKeys {

    private static final long PERIOD = SECONDS.toNanos(5);
    private static final Pattern TOTAL = Pattern.compile("\\bevicted_keys:(\\d+)");

    private final Health health;
    private long pollAt;
    private long lastTotal = Long.MAX_VALUE;

    DroppedKeys(Health health) {
        this.health = health;
    }

    /** A link that may not use the command is not asked again. */
    void pollIfDue(Link link, long now) {
        if (now < pollAt) {
            return;
        }
        pollAt = now + PERIOD;
        var unused = link.send(Command.of("INFO", "stats")).thenAccept(reply -> {
            if (reply.refused()) {
                pollAt = Long.MAX_VALUE;
            } else if (!reply.failed()) {
                count(TOTAL.matcher(reply.text(0)));
            }
        });
    }

    /** The next link is asked at once. */
    void restart() {
        pollAt = 0;
    }

    private void count(Matcher stats) {
        if (stats.find()) {
            long total = Long.parseLong(stats.group(1));
            health.countDroppedKeys(Math.max(0, total - lastTotal));
            lastTotal = total;
        }
    }
}
