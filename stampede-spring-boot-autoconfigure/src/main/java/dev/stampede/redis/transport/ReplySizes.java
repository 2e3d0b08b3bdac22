package dev.stampede.redis.transport;

import java.util.HashMap;
import java.util.Map;

/**
 * Guesses how large the reply to a command will be, from the recent traffic of the keys that share its prefix up to the
 * last colon. Redis runs all the commands that it has read before it answers any, so a hundred short requests for large
 * values would silence it, for its other clients too.
 */
final class ReplySizes {

    private static final long UNKNOWN = 256 << 10;

    private final Map<String, Long> byPrefix = new HashMap<>();

    long expected(Command command) {
        return byPrefix.getOrDefault(prefix(command), UNKNOWN);
    }

    /** The guess rises at once and falls slowly. A value that was written counts too, since it will be read. */
    void observe(Command command, Reply reply) {
        long size = Math.max(command.size(), reply.size());
        byPrefix.compute(prefix(command), (prefix, last) -> Math.max(size, (last == null ? UNKNOWN : last) * 3 / 4));
    }

    private static String prefix(Command command) {
        return command.key().substring(0, command.key().lastIndexOf(':') + 1);
    }
}
