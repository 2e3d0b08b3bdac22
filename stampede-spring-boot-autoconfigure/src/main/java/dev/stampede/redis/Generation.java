package dev.stampede.redis;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stampede.redis.transport.Command;
import dev.stampede.redis.transport.Reply;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A name's generation: the time that stamps its hashes, in a key that {@code evictAll} deletes. On Cluster no script can see
 * both, so each step sends a read of it along, and its replies count only if the generation is the one it assumed.
 */
final class Generation {

    /** Stands for a generation that is not known, or does not exist. */
    static final long NONE = 0;

    /** The key outlives its hashes by at least this and at most twice this, so that it is seldom extended. */
    private static final long MARGIN_MILLIS = MINUTES.toMillis(30);

    private static final Pattern WELL_FORMED = Pattern.compile("(?=.{1,64}$)([1-9]\\d{0,15})-\\p{Alnum}+");

    private record Known(String token, long generation, long seenAt, long lastsMillis) {}

    private final Namespace namespace;
    private final String key;
    private volatile @Nullable Known known;

    Generation(Namespace namespace, String key) {
        this.namespace = namespace;
        this.key = key;
    }

    /** Returns the generation that was last seen. */
    long assumed() {
        Known last = known;
        return last == null ? NONE : last.generation();
    }

    /** Returns a read that writes nothing. Unlike GET, it takes a key of another type for an absent one. */
    Command read() {
        return Command.of("MGET", key);
    }

    /** Returns a read after which the key exists, and outlasts a hash that lives this long. */
    Command readAndKeep(long millis) {
        Known last = known;
        boolean lasts = last != null
                && last.lastsMillis() - NANOSECONDS.toMillis(System.nanoTime() - last.seenAt())
                        > millis + MARGIN_MILLIS;
        return lasts ? read() : Command.of(Scripts.GENERATION, key, namespace.newToken(), millis + 2 * MARGIN_MILLIS);
    }

    /** Takes note of a successful read, and returns the generation. */
    long observe(Reply reply) {
        String token = reply.text(0);
        boolean extended = reply.items().size() > 1;
        Known last = known;
        if (!extended && last != null && last.token().equals(token)) {
            return last.generation();
        }
        Matcher parts = WELL_FORMED.matcher(token);
        if (!parts.matches()) {
            known = null;
            return NONE;
        }
        long generation = Long.parseLong(parts.group(1));
        known = new Known(token, generation, System.nanoTime(), extended ? reply.number(1) : 0);
        return generation;
    }

    /** Returns the command that evicts the name. The next acquire is spared a round that is bound to be outdated. */
    Command delete() {
        known = null;
        return Command.of("DEL", key);
    }
}
